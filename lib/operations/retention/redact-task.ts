import { requireAdministrator } from "@/lib/access";
import { finishRequestSyncs } from "@/lib/approvals";
import { type Actor, systemActor } from "@/lib/platform/actor";
import { sql, transaction, type Tx } from "@/lib/platform/db";
import {
  lockTask,
  readableTask,
  redact,
  requireRedactable,
  taskAndCommandIds,
  type TaskRow,
  WITHOUT_ERROR,
} from "@/lib/tasks";

/** Removes a finished task's content for good. False when that had been done already. */
export function redactTask(actor: Actor, taskId: string): Promise<boolean> {
  return transaction(async (tx) => {
    await readableTask(tx, actor, taskId);
    requireAdministrator(actor);
    const task = await lockTask(tx, systemActor(actor.organizationId), taskId);
    if (task.redactedAt) return false;
    await requireRedactable(tx, task);
    await redactEverywhere(tx, actor, [task]);
    return true;
  });
}

/** Redacts tasks that are locked, together with the errors of any feature's jobs for them, which can quote them. */
export async function redactEverywhere(
  tx: Tx,
  actor: Actor,
  tasks: TaskRow[],
  retentionDays?: number,
): Promise<void> {
  await finishRequestSyncs(tx, tasks);
  await redact(tx, actor, tasks, retentionDays);
  const theirs = sql`any(${tasks.map(({ id }) => id)}::uuid[])`;
  await tx.query(sql`
    update outbox_messages set ${WITHOUT_ERROR}
    where organization_id = ${actor.organizationId} and last_error is not null and (
      subject_id = any(${taskAndCommandIds(theirs)} || array(select id from decision_requests where task_id = ${theirs}))
      or payload_json -> 'notificationIds' ?| array(select id::text from notifications where task_id = ${theirs}))`);
}
