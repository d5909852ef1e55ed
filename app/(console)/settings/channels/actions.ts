"use server";

import {
  changeChannel,
  channelChangesSchema,
  createChannel,
  deleteChannel,
  newChannelSchema,
  type TestResult,
  sendTestToChannel,
} from "@/lib/notifications";
import { parseInput } from "@/lib/platform/input";
import { actionWithResult, byId, type Fields, serverAction } from "../../_server/action";
import { retryKeyOf } from "../../_server/retry-key";

function settingsIn(form: FormData, { name = "", url, agentId, withTitles, paused }: Fields): object {
  return {
    name,
    url,
    agentId: agentId ?? null,
    topics: form.getAll("topics"),
    withTitles: !!withTitles,
    enabled: !paused,
  };
}

/** Answers with a webhook's signing secret. Slack has none. */
export const createChannelAction = actionWithResult<string>(async (actor, fields, form) => {
  const input = parseInput(newChannelSchema, { format: fields.format, ...settingsIn(form, fields) });
  return (await createChannel(actor, input, retryKeyOf(form))).secret ?? "";
});

export const changeChannelAction = actionWithResult<string>(
  async (actor, { id = "", version, ...fields }, form) => {
    const changes = parseInput(channelChangesSchema, { ...settingsIn(form, fields), version });
    return (await changeChannel(actor, id, changes)).version;
  },
);

export const deleteChannelAction = serverAction(byId(deleteChannel));

export const tryChannelAction = actionWithResult<TestResult>(byId(sendTestToChannel));
