import { type Db, only, sql, type Tx } from "@/lib/platform/db";

/** Every object that a row names, once. */
export const NAMED_OBJECTS = sql<{ organizationId: string; digest: string }>`
  select distinct organization_id, digest from task_objects`;

/** Whether a row names the object `o`. */
export const IS_NAMED = sql<boolean>`exists (
  select from task_objects where (organization_id, digest) = (o.organization_id, o.digest))`;

const HOLD = sql`hashtext('taskbay:objects')`;

/** Keeps every object in place until the transaction ends. Call it before reading the rows that name them. */
export async function holdObjects(db: Db): Promise<void> {
  await db.query(sql`select pg_advisory_xact_lock_shared(${HOLD})`);
}

/** False while someone holds them. Otherwise nobody can until the transaction ends. */
export async function mayRemoveObjects(tx: Tx): Promise<boolean> {
  return only(await tx.query(sql<{ free: boolean }>`select pg_try_advisory_xact_lock(${HOLD}) as free`)).free;
}
