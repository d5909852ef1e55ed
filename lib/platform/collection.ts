import { setImmediate as breathe } from "node:timers/promises";
import { db, type Sql, sql, type Tx } from "./db";
import type { Queue } from "./leases";
import { signal } from "./signals";

/** An organization's job of removing what is no longer needed. lib/operations runs it. */
export const COLLECTION_QUEUE: Queue = { table: "collection_jobs" };

const BATCH = 2000;

export async function collectSoon(tx: Tx, organizationId: string): Promise<void> {
  await tx.query(sql`
    insert into collection_jobs (id, available_at) values (${organizationId}, now())
    on conflict (id) do update set available_at = now()`);
  tx.afterCommit(() => signal(COLLECTION_QUEUE.table));
}

/** Rows of a table that are no longer needed. The condition `which` refers to a row as `spent`. */
export interface ObsoleteRows {
  table: string;
  which: Sql;
}

/** Deletes in short statements that wait for nobody. */
export async function deleteObsoleteRows({ table, which }: ObsoleteRows, stop?: AbortSignal): Promise<void> {
  for (let full = true; full; await breathe()) {
    stop?.throwIfAborted();
    const dropped = await db().query(sql`
      delete from ${sql.table(table)} where ctid = any(array(
        select ctid from ${sql.table(table)} spent where ${which} limit ${BATCH} for update of spent skip locked))
      returning 1`);
    full = dropped.length === BATCH;
  }
}

/** A failed message stays for long, because a person can still have it tried again. */
export const OBSOLETE_OUTBOX_MESSAGES: ObsoleteRows[] = [
  { table: "outbox_messages", which: sql`status = 'processed' and created_at < now() - interval '1 day'` },
  { table: "outbox_messages", which: sql`status = 'failed' and created_at < now() - interval '90 days'` },
];
