import { type Db, sql, type Tx } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import type { TaskRef } from "../ledger/entry";

/**
 * A restored store has no record of what the original did after the backup. Any open task may have been answered
 * since, and any request rejected, also one that the backup does not have. So such a task awaits a release.
 */

/**
 * The tasks `t` that await a release, each with its row `held`. An answer that this store delivered ends the wait too: the
 * agent had proved its pause unanswered, and whatever it asks next is new.
 */
export const AWAITING_RELEASE = sql`
  restored_tasks held join tasks t on t.id = held.task_id and t.terminal_at is null and not exists (
    select from task_commands c
    where c.task_id = t.id and c.status = 'succeeded' and c.pause_id is not null and c.created_at > held.restored_at)`;

export const RELEASE_NEEDED =
  "Taskbay was restored from a backup or a copy, and this task may have been answered or rejected since. An administrator must release it first.";

/** Returns how many there are. */
export async function requireReleaseOfOpenTasks(tx: Tx, organizationId: string): Promise<number> {
  await tx.query(sql`delete from restored_tasks where organization_id = ${organizationId}`);
  const held = await tx.query(sql`
    insert into restored_tasks (organization_id, task_id, restored_at)
    select organization_id, id, now() from tasks where organization_id = ${organizationId} and terminal_at is null
    returning 1`);
  return held.length;
}

/**
 * The original may have started or tracked a task that is imported later. One whose agent does not say when it
 * last changed is suspect for a month.
 */
export async function requireReleaseIfOlderThanRestore(
  tx: Tx,
  { id, organizationId }: TaskRef,
): Promise<void> {
  await tx.query(sql`
    insert into restored_tasks (organization_id, task_id, restored_at)
    select t.organization_id, t.id, restored.at from tasks t, (
      select created_at as at from security_audit_events
      where organization_id = ${organizationId} and action = 'store.restored' order by sequence desc limit 1) restored
    where t.id = ${id} and t.terminal_at is null and coalesce(t.remote_updated_at, now() - interval '30 days') < restored.at`);
}

/** When the task was restored, or null if it awaits no release. */
export async function awaitsReleaseSince(db: Db, taskId: string): Promise<Date | null> {
  const [held] = await db.query(
    sql<{ restoredAt: Date }>`select restored_at from ${AWAITING_RELEASE} where t.id = ${taskId}`,
  );
  return held?.restoredAt ?? null;
}

/** For an approval. No agent can prove that there was no rejection, because one may never have reached it. */
export async function requireReleased(db: Db, { id }: TaskRef): Promise<void> {
  if (await awaitsReleaseSince(db, id)) throw new TaskbayError("release_required", RELEASE_NEEDED);
}
