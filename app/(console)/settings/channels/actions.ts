"use server";

import type { Action } from "@/app/_ui/use-action";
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
import { carryOut, type Fields, perform } from "../../_server/perform";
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
export const createChannelAction: Action<string> = async (_, form) =>
  perform(form, async (actor, fields) => {
    const input = parseInput(newChannelSchema, { format: fields.format, ...settingsIn(form, fields) });
    return (await createChannel(actor, input, retryKeyOf(form))).secret ?? "";
  });

export const changeChannelAction: Action<string> = async (_, form) =>
  perform(form, async (actor, { id = "", version, ...fields }) => {
    const changes = parseInput(channelChangesSchema, { ...settingsIn(form, fields), version });
    return (await changeChannel(actor, id, changes)).version;
  });

export const deleteChannelAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "" }) => deleteChannel(actor, id));

export const tryChannelAction: Action<TestResult> = async (_, form) =>
  perform(form, (actor, { id = "" }) => sendTestToChannel(actor, id));
