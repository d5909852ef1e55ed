"use server";

import { redirect } from "next/navigation";
import type { Action } from "@/app/_ui/use-action";
import { defaultsOf, fill, requireFilled } from "@/lib/a2a/forms/values";
import type { Part } from "@/lib/a2a/model";
import { getAgent } from "@/lib/agents";
import { redactTask } from "@/lib/operations/retention/redact-task";
import { TaskbayError } from "@/lib/platform/errors";
import { parseInput } from "@/lib/platform/input";
import {
  abandonTask,
  cancelTask,
  checkCommand,
  dismissCommand,
  getTask,
  idempotencyKeySchema,
  resendCommand,
  sendMessage,
  sendMessageSchema,
  startTask,
  startTaskSchema,
} from "@/lib/tasks";
import { typedIn, typedInto } from "../_components/form-fields";
import { carryOut, perform } from "../_server/perform";
import { retryKey } from "../_server/retry-key";
import { attachmentProblem } from "./_components/attachment-limits";

/** The composer's message: into the task `taskId` if the form names one, and otherwise as a new task. */
export const composeAction: Action = async (_, form) =>
  carryOut(
    form,
    async (actor, { text, key, taskId, pauseId = null, agentId, skillId, tenant, inContextOf }) => {
      // Untrimmed, because the first line's indent can matter.
      const typed = text && String(form.get("text")).replaceAll("\r\n", "\n").trimEnd();
      const parts = await partsFrom(typed, form.getAll("files"));
      const idempotencyKey = parseInput(idempotencyKeySchema, key);
      if (taskId)
        return sendMessage(actor, taskId, parseInput(sendMessageSchema, { parts, pauseId }), idempotencyKey);
      const command = await startTask(
        actor,
        parseInput(startTaskSchema, { agentId, skillId, tenant, inContextOf, parts }),
        idempotencyKey,
      );
      redirect(`/tasks/${command.taskId}`);
    },
  );

/** The values of an agent's form: an answer in the task `taskId`, or else the start of a new task. */
export const submitFormAction: Action = async (_, data) =>
  perform(data, async (actor, { taskId, pauseId, agentId = "", skillId, tenant, nonce }) => {
    const task = taskId ? await getTask(actor, taskId) : null;
    const form = task
      ? task.pauseId === pauseId && task.form
      : (await getAgent(actor, agentId)).card?.startForm;
    if (!form) throw new TaskbayError("stale_pause", "The agent is no longer waiting for this form.");
    const values = requireFilled(form, fill(form, defaultsOf(form), typedInto(form, typedIn(data))));
    const parts = [{ data: values, mediaType: "application/json" }];
    const key = retryKey(nonce, [agentId, skillId, tenant, values]);
    if (task) return sendMessage(actor, task.id, { parts, pauseId }, key).then(() => null);
    const command = await startTask(
      actor,
      parseInput(startTaskSchema, { agentId, skillId, tenant, parts }),
      key,
    );
    redirect(`/tasks/${command.taskId}`);
  });

async function partsFrom(text: string | undefined, entries: FormDataEntryValue[]): Promise<Part[]> {
  // A file field with nothing chosen still posts one nameless, empty file.
  const files = entries
    .filter((entry) => typeof entry !== "string")
    .filter(({ name, size }) => size > 0 || !["", "undefined", "blob"].includes(name));
  const problem =
    attachmentProblem(files) ?? (text || files.length > 0 ? null : "Write a message or attach a file.");
  if (problem) throw new TaskbayError("invalid_request", problem);
  const attached = files.map(async (file) => ({
    raw: Buffer.from(await file.arrayBuffer()).toString("base64"),
    // A browser writes a quotation mark in a file's name this way.
    filename: file.name.replaceAll("%22", '"'),
    mediaType: file.type || "application/octet-stream",
  }));
  return [...(text ? [{ text }] : []), ...(await Promise.all(attached))];
}

export const cancelAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "", key }) => cancelTask(actor, id, parseInput(idempotencyKeySchema, key)));

export const abandonAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "" }) => abandonTask(actor, id));

export const redactAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "" }) => redactTask(actor, id));

export const resolveCommandAction: Action = async (_, form) =>
  carryOut(form, async (actor, { id = "", way }) => {
    if (way === "resend") await resendCommand(actor, id, `resend:${id}`);
    else await (way === "dismiss" ? dismissCommand : checkCommand)(actor, id);
  });
