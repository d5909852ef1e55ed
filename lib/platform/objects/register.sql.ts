import { collectSoon } from "../collection";
import { db, type Sql, sql, type Tx } from "../db";
import { TaskbayError } from "../errors";

/**
 * The register of objects, through which writing, naming and removing take turns without holding a transaction
 * open across a call to the store.
 *
 * - A removal begins in a transaction that finds no name for the object. That ends its `written`, and its `turn`.
 * - A write counts only if no removal began while it was under way. A row can name only what is `written`.
 * - A removal that has begun can reach the store at any later time, if its process is suspended. Until it has
 *   reported back, a writer therefore keeps a spare copy, under a name which that removal cannot know.
 */

export interface ObjectRef {
  organizationId: string;
  digest: string;
}

/** How long an object may wait for the row that names it. */
const GRACE = "15 minutes";
/** For an unwanted one: time for another task that has just written it to name it, or for a backup to take its hold. */
export const SHORT_GRACE_MS = 2000;

const isObject = ({ organizationId, digest }: ObjectRef): Sql =>
  sql`organization_id = ${organizationId} and digest = ${digest}`;

export function beginWrite(
  { organizationId, digest }: ObjectRef,
  taskId: string | null = null,
): Promise<{ turn: string; spare: string | null }> {
  const spare = sql`o.digest || '.' || o.turn`;
  return db().queryOne(sql<{ turn: string; spare: string | null }>`
    insert into stored_objects as o (organization_id, digest, put_at, put_for, check_at)
    values (${organizationId}, ${digest}, now(), ${taskId}, now() + ${GRACE}::interval)
    on conflict (organization_id, digest) do update
    set put_at = excluded.put_at, put_for = excluded.put_for, check_at = excluded.check_at,
      spares_json = case when o.removals > 0 then o.spares_json - (${spare}) || to_jsonb(${spare}) else o.spares_json end
    returning turn, case when removals > 0 then ${spare} end as spare`);
}

/** It does not wait for the disk: the commit that names the object flushes it, and fails if it was lost. */
export function confirmWrite(object: ObjectRef, turn: string): Promise<boolean> {
  return db().hasRows(sql`
    update stored_objects set written = true where ${isObject(object)} and turn = ${turn}
    returning set_config('synchronous_commit', 'off', true)`);
}

/** Oldest first. */
export async function sparesOf(object: ObjectRef): Promise<string[]> {
  const [row] = await db().query(
    sql<{ sparesJson: string[] }>`select spares_json from stored_objects where ${isObject(object)}`,
  );
  return row?.sparesJson ?? [];
}

/** Call it in the transaction that names these objects. No removal of them begins until that has ended. */
export async function requireWritten(tx: Tx, objects: ObjectRef[]): Promise<void> {
  const written = await tx.query(sql`
    select from stored_objects where written and (organization_id, digest) in (select * from unnest(
      ${objects.map(({ organizationId }) => organizationId)}::uuid[], ${objects.map(({ digest }) => digest)}::text[]))
    order by organization_id, digest for share`);
  if (written.length < new Set(objects.map(({ organizationId, digest }) => organizationId + digest)).size)
    throw new TaskbayError(
      "write_expired",
      "Storing this took too long, and nothing was changed. Try again.",
    );
}

/** Has these objects, and any others that were just written for these tasks, removed soon unless a row names them. */
export async function scheduleRemoval(
  tx: Tx,
  organizationId: string,
  digests: string[],
  taskIds: string[],
): Promise<void> {
  const marked = await tx.query(sql`
    insert into stored_objects (organization_id, digest, check_at)
    select ${organizationId}, digest, clock_timestamp() + ${SHORT_GRACE_MS}::int * interval '1 millisecond' from (
      select unnest(${digests}::text[]) as digest
      union select digest from stored_objects
        where organization_id = ${organizationId} and check_at is not null and put_for = any(${taskIds}::uuid[])) unwanted
    order by digest
    on conflict (organization_id, digest) do update set check_at = excluded.check_at
    returning 1`);
  if (marked.length > 0) await collectSoon(tx, organizationId);
}

/** Puts objects that were found in the store up for a check, unless they are known. */
export async function register(organizationId: string, digests: string[]): Promise<void> {
  await db().query(sql`
    insert into stored_objects (organization_id, digest, check_at)
    select ${organizationId}, digest, now() from unnest(${digests}::text[]) digest order by digest
    on conflict do nothing`);
}

/** How long until the next check is due; null when none is to come. */
export async function nextCheckInMs(organizationId: string): Promise<number | null> {
  const { ms } = await db().queryOne(sql<{ ms: number | null }>`
    select (extract(epoch from min(check_at) - now()) * 1000)::float8 as ms
    from stored_objects where organization_id = ${organizationId} and check_at is not null`);
  return ms;
}

/** The one that was written last, or else one that the register knows of without having seen it written. */
export async function newestObject(organizationId: string): Promise<string | undefined> {
  const [row] = await db().query(sql<{ digest: string }>`
    select digest from stored_objects where organization_id = ${organizationId}
    order by written desc, put_at desc limit 1`);
  return row?.digest;
}
