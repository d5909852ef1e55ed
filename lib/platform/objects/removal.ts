import { db, type Sql, sql, type Tx } from "../db";
import { putObject, readSpare } from "./index";
import { objectStore } from "./store";

/** The two halves of a removal. register.sql.ts says why it cannot harm an object that is named meanwhile. */

const BATCH = 100;
const RETRY = "1 minute";

export interface Removal {
  digest: string;
  turn: string;
  sparesJson: string[];
}

/** Checks some objects that are due. `named` says whether a row names the object `o`. Null when none was due. */
export async function beginRemovals(tx: Tx, organizationId: string, named: Sql): Promise<Removal[] | null> {
  // Apart from the look for names, which must see what the last holder of these locks committed.
  const due = await tx.query(sql<{ digest: string }>`
    select digest from stored_objects where organization_id = ${organizationId} and check_at <= now()::timestamptz(3)
    order by check_at limit ${BATCH} for update skip locked`);
  if (due.length === 0) return null;
  const chosen = sql`organization_id = ${organizationId} and digest = any(${due.map(({ digest }) => digest)}::text[])`;
  await tx.query(sql`update stored_objects o set check_at = null where ${chosen} and ${named}`);
  return tx.query(sql`
    update stored_objects set written = false, put_at = null, put_for = null, turn = gen_random_uuid(),
      removals = removals + 1, check_at = now() + ${RETRY}::interval
    where ${chosen} and check_at is not null
    returning digest, turn, spares_json`);
}

/** Once the transaction that began it has committed. One that fails stays counted, since it may yet take effect. */
export async function finishRemoval(
  organizationId: string,
  { digest, turn, sparesJson }: Removal,
): Promise<void> {
  for (const name of [digest, ...sparesJson]) await objectStore().remove(organizationId, name);
  const object = sql`organization_id = ${organizationId} and digest = ${digest}`;
  const untouched = sql`turn = ${turn} and put_at is null`;
  const forget = sql`delete from stored_objects where ${object} and ${untouched} and removals = 1 returning 1`;
  if (await db().hasRows(forget)) return;
  await db().query(sql`
    update stored_objects set removals = removals - 1, spares_json = spares_json - ${sparesJson}::text[],
      check_at = case when not (${untouched}) then check_at end
    where ${object}`);
  const wanted = await readSpare(organizationId, digest);
  if (wanted) await putObject(organizationId, wanted);
}
