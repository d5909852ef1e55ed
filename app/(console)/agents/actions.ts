"use server";

import { redirect } from "next/navigation";
import type { Action } from "@/app/_ui/use-action";
import {
  connectAgent,
  connectAgentSchema,
  type ConnectionTest,
  pinKeys,
  pinKeysSchema,
  type Preview,
  previewAgent,
  refreshAgent,
  removeCredential,
  setCredential,
  setCredentialSchema,
  startSamples,
  testConnection,
  unpinKeys,
  updateAgent,
  updateAgentSchema,
} from "@/lib/agents";
import { parseInput } from "@/lib/platform/input";
import { trackSchema, trackTask } from "@/lib/tasks";
import { carryOut, perform } from "../_server/perform";
import { credentialIn, performWithSecrets } from "./secret-forms";

export const previewAction: Action<Preview> = async (_, form) =>
  performWithSecrets(form, (actor, { cardUrl = "", ...fields }) =>
    previewAgent(actor, parseInput(connectAgentSchema, { cardUrl, credential: credentialIn(fields) })),
  );

export const connectAction: Action = async (_, form) =>
  performWithSecrets(form, async (actor, { cardUrl, endpointUrl, ...fields }) => {
    const input = {
      cardUrl,
      endpointUrl,
      extensions: form.getAll("extensions"),
      credential: credentialIn(fields),
    };
    const { agent } = await connectAgent(actor, parseInput(connectAgentSchema, input));
    redirect(`/agents/${agent.id}`);
  });

export const startSamplesAction: Action = async (_, form) =>
  perform(form, async (actor) => {
    await startSamples(actor);
    redirect("/agents");
  });

export const checkAgentAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "" }) => refreshAgent(actor, id));

export const toggleAgentAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "", enabled }) => updateAgent(actor, id, { enabled: enabled === "true" }));

export const saveConnectionAction: Action = async (_, form) =>
  carryOut(form, async (actor, { id = "", endpointUrl = null, tellsWhoAsks }) => {
    await updateAgent(
      actor,
      id,
      parseInput(updateAgentSchema, {
        endpointUrl,
        extensions: form.getAll("extensions"),
        tellsWhoAsks: !!tellsWhoAsks,
      }),
    );
  });

export const adoptAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "", adoptsTasks }) => updateAgent(actor, id, { adoptsTasks: !!adoptsTasks }));

export const trackAction: Action = async (_, form) =>
  perform(form, async (actor, { id = "", remoteTaskId }) => {
    const task = await trackTask(actor, id, parseInput(trackSchema, { remoteTaskId }));
    redirect(`/tasks/${task.id}`);
  });

export const saveCredentialAction: Action = async (_, form) =>
  performWithSecrets(form, async (actor, { id = "", ...fields }) => {
    const input = { credential: credentialIn(fields), origins: form.getAll("origins") };
    await setCredential(actor, id, parseInput(setCredentialSchema, input));
    return null;
  });

export const removeCredentialAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "" }) => removeCredential(actor, id));

export const testConnectionAction: Action<ConnectionTest> = async (_, form) =>
  perform(form, (actor, { id = "" }) => testConnection(actor, id));

export const pinKeysAction: Action = async (_, form) =>
  performWithSecrets(form, (actor, { id = "", keys = "" }) =>
    pinKeys(actor, id, parseInput(pinKeysSchema, { keys })).then(() => null),
  );

export const unpinKeysAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "" }) => unpinKeys(actor, id));
