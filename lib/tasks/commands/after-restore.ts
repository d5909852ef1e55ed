import { type Connection, receivedIds } from "@/lib/a2a/client";
import type { AgentEvent } from "@/lib/a2a/model";
import { db, sql } from "@/lib/platform/db";
import { peek } from "../following/reconcile";
import type { Attempt } from "./attempt";
import type { Settlement } from "./settle";

/**
 * What waited for an answer in a backup may have had one since, of which a restored store has no record. That the
 * agent still shows the pause is not always proof: some go on showing it, and a person's request may have none.
 * A pause that the backup does not have may also have come, and been answered, before the restore.
 * Returns the command's outcome if it must not go out, and null if it may.
 */
export async function doubtAfterRestore(
  { command, task, job }: Attempt,
  connection: Connection,
): Promise<Settlement | null> {
  const { pauseId = null, approvalId = null } = command;
  const remoteId = task.projection.remoteTaskId;
  if (!remoteId || (!pauseId && !approvalId)) return null;
  // Whoever has dismissed or resent an uncertain command since has looked into it, and their next answer goes out.
  const [restored] = await db().query(sql<{ knownIds: string[]; waited: boolean }>`
    select waited, array(
      select message_id::text from task_commands where task_id = ${task.id}
      union select remote_message_id from message_projections where task_id = ${task.id} and created_at < restored.at
    ) as known_ids
    from (
      select created_at as at, least(${pauseId && task.waitingSince}::timestamptz,
        (select created_at from decision_requests where id = ${approvalId})) < created_at is true as waited
      from security_audit_events
      where organization_id = ${task.organizationId} and action = 'store.restored' order by sequence desc limit 1) restored
    where (waited or (${pauseId !== null} and ${task.createdAt}::timestamptz < restored.at and not exists (
        select from task_commands where task_id = ${task.id} and status = 'succeeded' and created_at > restored.at)))
      and not exists (
        select from task_commands
        where task_id = ${task.id} and status = 'uncertain' and resolution is not null and updated_at > restored.at)`);
  if (!restored) return null;

  const { waited, knownIds } = restored;
  const frame = await peek({ connection, remoteId }, job.signal);
  job.signal.throwIfAborted();
  const received = frame ? receivedIds(waited ? frame.event : sincePause(frame.event)) : [];
  const unknown = received.some((id) => !knownIds.includes(id));
  if (!unknown && (!waited || (frame && (pauseId || received.length > 0)))) return null;
  const sign = unknown
    ? "the agent has had a message since that the backup does not know"
    : "the agent cannot say whether it has had an answer since";
  return { status: "uncertain", reason: `Not sent: Taskbay was restored from a backup, and ${sign}.` };
}

/** What led to a pause cannot have answered it. A history that lacks the pause's message is left whole. */
function sincePause(event: AgentEvent): AgentEvent {
  if (event.kind !== "task") return event;
  const asked = event.history.findIndex(({ messageId }) => messageId === event.status.message?.messageId);
  return { ...event, history: event.history.slice(asked + 1) };
}
