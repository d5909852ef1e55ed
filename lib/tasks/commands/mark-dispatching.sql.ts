import { type Db, prepared, sql } from "@/lib/platform/db";
import { markChanged } from "@/lib/platform/freshness";
import { heldRow, parkedColumns } from "@/lib/platform/leases";
import { currentTrace } from "@/lib/platform/trace";
import type { Job } from "@/lib/platform/worker";
import { SUBSCRIPTIONS } from "../following/subscriptions";
import type { TaskRef } from "../ledger/entry";

export interface DispatchMark {
  commandId: string;
  task: TaskRef;
  /** The task's version when the command was found fit to go. Not needed by a caller who holds the task's lock. */
  version?: number;
  /** The answer's stream will carry everything from here on, and a second reader would double its chunks. */
  bringsStream?: boolean;
}

/**
 * The point of no return: once this commits, no worker sends the command again unless this one says so.
 * It is one statement, because a person waits for it. False means that nothing was written: the task is locked
 * or has changed since it was read, its agent must not be called, the lease has passed on, the command is no longer
 * pending, or a dump has been loaded under this process, which is then about to stop.
 */
export async function markDispatching(
  db: Db,
  { lease, worker }: Job,
  { commandId, task, version, bringsStream }: DispatchMark,
): Promise<boolean> {
  worker.handBackIfStopping();
  // Each step waits on the one before, so the task's row is the first lock here too.
  const marked = await db.query(
    prepared(sql`
    with unchanged as (
      select from tasks where id = ${task.id} and version = coalesce(${version ?? null}, version)
        and exists (select from agents where id = agent_id and enabled and route_json is not null)
        and not store_was_replaced()
      for no key update skip locked),
    held as (${heldRow(lease, sql`exists (table unchanged)`)}),
    marked as (
      update task_commands set status = 'dispatching', updated_at = now()
      where id = ${commandId} and status = 'pending' and exists (table held) returning 1),
    -- What the agent does from now on is put down to the running trace, whichever worker comes to see it.
    traced as (
      update task_subscriptions set traceparent = ${currentTrace()?.traceparent ?? null}
        ${bringsStream ? sql`, ${parkedColumns(SUBSCRIPTIONS)}` : sql``}
      where task_id = ${task.id} and exists (table marked))
    update tasks set version = version + 1 where id = ${task.id} and exists (table marked) returning 1`),
  );
  if (marked.length > 0) markChanged(db, task.organizationId);
  return marked.length > 0;
}
