import { p } from "@mikro-orm/core";
import { columnsOf, type Db, prepared, type Sql, sql, type Tx } from "./db";
import { column } from "./db/table";
import { TaskbayError } from "./errors";
import { newId } from "./ids";
import { runtime } from "./runtime";
import { signal } from "./signals";

/**
 * A row is due at `coalesce(lease_until, available_at)`, and at rest when both are null. Claiming clears
 * available_at, so a value found there on release means that someone woke the row meanwhile.
 */
export const leaseColumns = {
  availableAt: column.time.nullable(),
  leaseOwner: p.uuid().nullable(),
  leaseUntil: column.time.nullable(),
  attempts: p.integer().default(0),
  lastError: p.text().nullable(),
};

/** Rounded as the columns are, or a row woken just now could lie half a millisecond in the future. */
const NOW = sql`now()::timestamptz(3)`;

const DUE_AT = "coalesce(lease_until, available_at)";

export function dueIndex(table: string): { name: string; expression: string } {
  const name = `ix_${table}_due`;
  return { name, expression: `create index ${name} on ${table} ((${DUE_AT})) where ${DUE_AT} is not null` };
}

/** A table with the lease columns, and the words its status column uses, if it has one. */
export interface Queue {
  table: string;
  statuses?: { waiting: string; claimed: string; done: string; failed?: string };
  /** Whether a job that waits for an outage to end keeps the reason as its `last_error`. */
  recordsOutages?: boolean;
}

export interface Lease {
  queue: Queue;
  id: string;
  /** New with every claim, so that a worker cannot mistake its own earlier lease for the present one. */
  owner: string;
  /** Runs since the row was last woken or made progress, this one included. */
  attempts: number;
}

/**
 * What a job wants next: to run again after a while, to rest, or with an error and no time, to give up.
 * An `uncounted` run does not count as an attempt.
 */
export type JobResult =
  { againInMs: number | null; progressed?: boolean; uncounted?: boolean; error?: string } | "done";

const after = (ms: number | null): Sql => sql`now() + ${ms}::float8 * interval '1 millisecond'`;

function setStatus({ statuses }: Queue, value: (words: NonNullable<Queue["statuses"]>) => Sql): Sql {
  return statuses ? sql`, status = ${value(statuses)}` : sql``;
}

async function lease<Row>(db: Db, queue: Queue, chosen: Sql): Promise<{ lease: Lease; row: Row }[]> {
  const owner = newId();
  const rows = await db.query(
    prepared(sql<Row & { id: string; attempts: number }>`
    with chosen as materialized (${chosen})
    update ${sql.table(queue.table)} job
    set lease_owner = ${owner}, lease_until = ${after(runtime().config.leaseMs)}, available_at = null,
      attempts = attempts + 1 ${setStatus(queue, ({ claimed }) => sql`${claimed}`)}
    from chosen where job.id = chosen.id
    returning job.*`),
  );
  return rows.map((row) => ({ row, lease: { queue, id: row.id, owner, attempts: row.attempts } }));
}

/** A queue's rows that are due. `eligible` is a further condition on the row, which it calls `job`. */
function dueRows({ table }: Queue, limit: number, eligible: Sql = sql`true`): Sql {
  return sql`select id from ${sql.table(table)} job where ${sql.raw(DUE_AT)} <= ${NOW} and ${eligible}
    order by ${sql.raw(DUE_AT)} limit ${sql.lit(limit)}`;
}

export function claimDue<Row>(
  db: Db,
  queue: Queue,
  limit: number,
  eligible?: Sql,
): Promise<{ lease: Lease; row: Row }[]> {
  return lease(db, queue, sql`${dueRows(queue, limit, eligible)} for no key update skip locked`);
}

/**
 * Narrows a claim to rows that nobody holds or, given `running`, also to those whose lease has run out, but for these.
 * A worker that was too slow to renew a lease must not take the job from itself.
 */
export function claimable(running: Lease[] | null, eligible: Sql = sql`true`): Sql {
  const free = running
    ? sql`job.id not in (select unnest(${running.map(({ id }) => id)}::uuid[]))`
    : sql`false`;
  return sql`(job.lease_owner is null or ${free}) and ${eligible}`;
}

/** The tables that have a row to claim. One statement asks for all, so that a worker with nothing to do costs little. */
export async function tablesWithWork(db: Db, loops: { queue: Queue; eligible?: Sql }[]): Promise<string[]> {
  const probes = loops.map(
    ({ queue, eligible }) =>
      sql`select ${queue.table}::text as name from (${dueRows(queue, 1, eligible)}) due`,
  );
  const rows = await db.query(prepared(sql<{ name: string }>`${sql.join(probes, sql` union all `)}`));
  return rows.map(({ name }) => name);
}

/** Leases one row whoever holds it. The former holder finds out at its next write or renewal. */
export async function takeOver(tx: Tx, queue: Queue, id: string): Promise<Lease> {
  const [taken] = await lease(tx, queue, sql`select ${id}::uuid as id`);
  if (!taken) throw new Error(`${queue.table} has no row ${id}.`);
  return taken.lease;
}

/** Extends the leases in one statement, and returns those that have been lost. */
export async function renew(db: Pick<Db, "query">, queue: Queue, leases: Lease[]): Promise<Lease[]> {
  const table = sql.table(queue.table);
  const given = columnsOf(leases, { id: ["uuid", ({ id }) => id], owner: ["uuid", ({ owner }) => owner] });
  const ours = sql`(job.id, job.lease_owner) = (held.id, held.owner)`;
  // Waiting for a locked row could deadlock with a batch; it is renewed next time instead.
  const lost = await db.query(sql<{ place: number }>`
    with held as (select *, row_number() over () as place from ${given}),
    renewed as (
      update ${table} set lease_until = ${after(runtime().config.leaseMs)}
      where id in (select job.id from ${table} job join held on ${ours} for no key update of job skip locked))
    select place from held where not exists (select from ${table} job where ${ours})`);
  return lost.flatMap(({ place }) => leases[place - 1] ?? []);
}

/** Finds and locks the lease's row, if that is still its owner's. */
export function heldRow({ queue, id, owner }: Lease, provided: Sql = sql`true`): Sql {
  return sql`
    select from ${sql.table(queue.table)} where id = ${id} and lease_owner = ${owner} and ${provided} for no key update`;
}

/** Proves ownership for the rest of the transaction, or throws `lease_lost`. */
export async function assertHeld(tx: Tx, lease: Lease): Promise<void> {
  if (!(await tx.hasRows(heldRow(lease)))) throw leaseLost();
}

export function leaseLost(): TaskbayError {
  return new TaskbayError("lease_lost", "Another worker has taken over this job.");
}

export async function release(db: Db, { queue, id, owner }: Lease, next: JobResult): Promise<void> {
  const {
    againInMs = null,
    progressed = false,
    uncounted = false,
    error = null,
  } = next === "done" ? {} : next;
  const availableAt = sql`coalesce(available_at, ${after(againInMs)})`;
  const status = setStatus(
    queue,
    ({ waiting, done, failed = done }) =>
      sql`case when ${availableAt} is null then ${error === null ? done : failed} else ${waiting} end`,
  );
  await db.query(
    prepared(sql`
    update ${sql.table(queue.table)}
    set lease_owner = null, lease_until = null, available_at = ${availableAt}, last_error = ${error},
      attempts = case when ${progressed} then 0 else greatest(0, attempts - ${Number(uncounted)}) end ${status}
    where id = ${id} and lease_owner = ${owner}`),
  );
}

/** Makes rows due now. One that is being worked on runs again as soon as it is released. `also` sets more. */
export async function wake(tx: Tx, queue: Queue, which: Sql, also: Sql = sql``): Promise<void> {
  await tx.query(sql`
    update ${sql.table(queue.table)} set available_at = now(), attempts = 0 ${also}
      ${setStatus(queue, ({ waiting }) => sql`case when lease_owner is null then ${waiting} else status end`)}
    where ${which}`);
  tx.afterCommit(() => signal(queue.table));
}

/** The SQL assignments that put a row to rest, ending any lease on it. */
export function parkedColumns(queue: Queue): Sql {
  return sql`available_at = null, lease_owner = null, lease_until = null ${setStatus(queue, ({ done }) => sql`${done}`)}`;
}

export async function park(tx: Tx, queue: Queue, which: Sql): Promise<void> {
  await tx.query(sql`update ${sql.table(queue.table)} set ${parkedColumns(queue)} where ${which}`);
}

/** For a process that knows it is the only one: whoever held these leases is dead. */
export async function expireAll(db: Db, queue: Queue): Promise<void> {
  await db.query(sql`update ${sql.table(queue.table)} set lease_until = now() where lease_until > now()`);
}

/** Grows by half with each attempt, with a tenth of jitter so that rows that failed together drift apart. */
export function backoff(attempts: number, firstMs: number, mostMs: number): number {
  return Math.min(mostMs, firstMs * 1.5 ** Math.max(0, attempts - 1)) * (1 - Math.random() / 10);
}

const MINUTE_MS = 60_000;

/**
 * Rounds a long wait so that it ends together with others. Routine jobs that run at once share their claim and
 * their transaction, and cost less than when each finds the process and the database asleep.
 */
export function alignToMinute(waitMs: number, now = Date.now()): number {
  return waitMs < MINUTE_MS ? waitMs : Math.round((now + waitMs) / MINUTE_MS) * MINUTE_MS - now;
}
