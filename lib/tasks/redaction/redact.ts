import { recordAuditEvent } from "@/lib/audit";
import type { Actor } from "@/lib/platform/actor";
import { type Db, type Sql, sql, type Tx } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { markChanged } from "@/lib/platform/freshness";
import type { TaskRow } from "../find-task";
import { erase } from "./erase.sql";

/** Whether a command of the task `t` has yet to get its outcome. Its payload may still be needed until then. */
export const SENDING: Sql<boolean> = sql`exists (
  select from task_commands where task_id = t.id and status in ('pending', 'dispatching'))`;

export async function requireRedactable(db: Db, task: TaskRow): Promise<void> {
  if (!task.terminalAt)
    throw new TaskbayError("task_open", "This task is still open. Cancel or abandon it, and then redact it.");
  if (await db.hasRows(sql`select from tasks t where id = ${task.id} and ${SENDING}`))
    throw new TaskbayError("task_open", "A command of this task is still on its way. Try again in a moment.");
}

/**
 * Removes the content of tasks that are locked and redactable, and leaves their tombstones. `retentionDays` is
 * the policy that calls for it, if nobody asked.
 */
export async function redact(tx: Tx, actor: Actor, tasks: TaskRow[], retentionDays?: number): Promise<void> {
  // They keep their status, so an unknown outcome stays unknown. But nobody can read or resend them any more.
  const dismissed = await tx.query(sql<{ commandId: string; taskId: string; agentId: string }>`
    update task_commands c set resolution = 'dismissed', updated_at = now() from tasks t
    where t.id = c.task_id and t.id = any(${tasks.map(({ id }) => id)}::uuid[])
      and c.status in ('failed', 'uncertain') and c.resolution is null
    returning c.id as command_id, c.task_id, t.agent_id`);
  for (const command of dismissed)
    await recordAuditEvent(tx, actor, { action: "command.dismissed", ...command });

  await erase(tx, actor.organizationId, tasks);
  for (const { id: taskId, agentId, eventCount: events } of tasks)
    await recordAuditEvent(tx, actor, { action: "task.redacted", agentId, taskId, events, retentionDays });
  markChanged(tx, actor.organizationId);
}
