"use server";

import {
  actOnTask,
  actOnTasks,
  type BulkResult,
  bulkSchema,
  deleteView,
  newViewSchema,
  saveView,
} from "@/lib/inbox";
import { addNote, newNoteSchema } from "@/lib/ownership";
import { TaskbayError } from "@/lib/platform/errors";
import { parseInput } from "@/lib/platform/input";
import { actionWithResult, byId, type Fields, serverAction } from "../_server/action";
import { retryKey } from "../_server/retry-key";

/** For several tasks it answers with a result for each. For one, a refusal is the action's own. */
export const actOnTasksAction = actionWithResult<BulkResult[]>(async (actor, fields, form) => {
  const bulk = parseInput(bulkSchema, {
    action: fields.verb,
    taskIds: form.getAll("taskId"),
    ...detailsOf(fields),
  });
  const key = retryKey(fields.nonce, bulk);
  const [only, ...more] = bulk.taskIds;
  return only && more.length === 0 ? [await actOnTask(actor, only, bulk, key)] : actOnTasks(actor, bulk, key);
});

function detailsOf({ verb, membershipId, when, preset = when, clear, timeZone }: Fields): object {
  if (verb === "assign") return { membershipId };
  if (verb !== "due" && verb !== "snooze") return {};
  if (!preset && !clear) throw new TaskbayError("invalid_request", "Type a time, or pick one.");
  return verb === "due" ? { dueAt: clear ? null : preset, timeZone } : { until: preset, timeZone };
}

export const addNoteAction = serverAction(async (actor, { taskId = "", body = "", nonce }) => {
  await addNote(actor, taskId, parseInput(newNoteSchema, { body }).body, retryKey(nonce, [taskId, body]));
});

export const saveViewAction = serverAction(
  async (actor, { name = "", teamId, view, q, agentId, kind, risk, owner }) => {
    await saveView(
      actor,
      parseInput(newViewSchema, { name, teamId, filter: { view, q, agentId, kind, risk, owner } }),
    );
  },
);

export const deleteViewAction = serverAction(byId(deleteView));
