import { type Db, db, lockKey, type Row, sql, transaction, type Tx } from "@/lib/platform/db";
import { cannotStart, hasCode, messageOf } from "@/lib/platform/errors";
import { log } from "@/lib/platform/log";
import { objectStore } from "@/lib/platform/objects/store";
import { runtime } from "@/lib/platform/runtime";
import { isTaskbayTable, listTables } from "../backup/catalogue.sql";
import { applyBackupSettings } from "../backup/rows.sql";
import { withholdQueuedWork, type WithheldWork } from "../backup/withhold-queued-work";
import type { StoreIdentity } from "./entities";
import { recordDatabaseLocation, storeIdOf } from "./find";
import { dropStamp, isStampedHere, newStamp, describeDatabase } from "./location";
import {
  type OwnerRecord,
  inUseElsewhereError,
  mayBeInUseElsewhere,
  readOwnerRecord,
  requireNewestObjects,
  requireOwnObjects,
  writeOwnerRecord,
} from "./owner-record";

/**
 * Tells a store from a copy of it, by two signs. Its rows hold a stamp of the place that they were in. And they hold
 * a generation, which every check raises and then writes into the object store: rows that are behind it have been
 * put back to an earlier state, and objects that are behind it may be an old copy.
 */

type Identity = Row<StoreIdentity>;

/** A store that is checked for the first time may have lost some objects, and must open as it did before. */
const FIRST_SAMPLE = 20;

async function identityOf(db: Db): Promise<Identity | undefined> {
  return (await db.query(sql<Identity>`select * from store_identity`))[0];
}

/** Returns the new generation. The caller drops the former stamp once this has committed. */
export async function stampIdentity(tx: Tx, after: number): Promise<number> {
  await tx.query(sql`
    insert into store_identity values (1, ${await newStamp(tx)}, ${after + 1}, now())
    on conflict (id) do update set stamp = excluded.stamp, generation = excluded.generation, seen_at = now()`);
  return after + 1;
}

/** Null where there is no owner record, and undefined while the object store cannot say. */
async function checkObjects(): Promise<OwnerRecord | null | undefined> {
  const storeId = await storeIdOf(db());
  try {
    // In this order, since another process raises the rows' generation first.
    const [owner, identity] = [await readOwnerRecord(storeId), await identityOf(db())];
    await requireOwnObjects(owner);
    if (!owner || owner.generation < (identity?.generation ?? 0))
      await requireNewestObjects(identity ? 1 : FIRST_SAMPLE);
    return owner;
  } catch (error) {
    if (!hasCode(error, "unavailable")) throw error;
    if (error.cause instanceof Error && error.cause.name === "NoSuchBucket")
      throw cannotStart(`A2A_S3_BUCKET: there is no bucket at ${objectStore().place}.`);
    log.warn(`${error.message} Once it answers, Taskbay checks that it belongs to this database.`);
    return undefined;
  }
}

/** `onCopy` runs in the transaction that makes the copy a store in its own right, and can refuse that. */
async function advanceGeneration(
  owner: OwnerRecord | null | undefined,
  onCopy: (tx: Tx, identity: Identity | undefined) => Promise<void>,
  { assumeCopy = false } = {},
): Promise<void> {
  const contested = !assumeCopy && (await mayBeInUseElsewhere(owner));
  const { former, generation } = await transaction(async (tx) => {
    await applyBackupSettings(tx);
    await lockKey(tx, "store identity");
    const former = await identityOf(tx);
    const [own, recorded] = [former?.generation ?? 0, owner?.generation ?? 0];
    if (contested && owner && recorded > own) throw inUseElsewhereError(owner);
    const isCopy = assumeCopy || recorded > own || (former && !(await isStampedHere(tx, former.stamp)));
    if (isCopy) await onCopy(tx, former);
    // The generation stays where it is, so that the next check sees whether the other goes on.
    else if (contested) return { former, generation: null };
    return { former, generation: await stampIdentity(tx, Math.max(own, recorded)) };
  });
  if (generation === null) return;
  if (former) await dropStamp(former.stamp);
  const storeId = await storeIdOf(db());
  if (owner !== undefined)
    await writeOwnerRecord(db(), storeId, generation).catch((error: unknown) => {
      if (assumeCopy) throw error;
      log.warn({ reason: messageOf(error) }, "could not renew the owner record in the object store");
    });
  await recordDatabaseLocation(storeId);
}

async function treatAsRestored(tx: Tx, identity: Identity | undefined): Promise<WithheldWork> {
  const takenAt = (identity?.seenAt ?? tx.now).toISOString();
  return withholdQueuedWork(tx, (await listTables(tx)).filter(isTaskbayTable), { takenAt, copy: true });
}

/** Before a process acts on anything. It refuses objects that are not the store's, and treats a copy as a restore. */
export async function checkAtStart(): Promise<void> {
  await advanceGeneration(await checkObjects(), async (tx, identity) => {
    const { uncertain, held } = await treatAsRestored(tx, identity);
    log.warn(
      { uncertainCommands: uncertain, heldTasks: held },
      `The store in ${describeDatabase(runtime().config)} is a copy, or was put back to an earlier state, so it is treated as restored. ` +
        "Nothing that was queued is sent. An administrator must release its open tasks under Settings → Data.",
    );
  });
}

/** While a process runs, and as it stops, so that a copy which was made meanwhile falls behind. */
export async function checkWhileRunning(): Promise<void> {
  if (!(await identityOf(db()))) return;
  await advanceGeneration(await checkObjects(), async () => {
    throw cannotStart(
      `The data in ${describeDatabase(runtime().config)} was replaced by a copy while Taskbay ran, or a copy of it uses the same objects. ` +
        "Decide which copy to keep, stop the other, and start Taskbay again.",
    );
  });
}

/** Whether the rows have been swapped under this process. Cheap enough to ask often. */
export async function isReplaced(): Promise<boolean> {
  const identity = runtime().database.embedded ? undefined : await identityOf(db());
  return !!identity && !(await isStampedHere(db(), identity.stamp));
}

/** Makes this the copy in use, even if a start would refuse it. Another copy may have run meanwhile, so it counts as restored. */
export async function takeOverStore(): Promise<WithheldWork> {
  const storeId = await storeIdOf(db());
  let resumed = { uncertain: 0, undelivered: 0, held: 0 };
  const onCopy = async (tx: Tx, identity: Identity | undefined): Promise<void> => {
    resumed = await treatAsRestored(tx, identity);
  };
  await advanceGeneration(await readOwnerRecord(storeId), onCopy, { assumeCopy: true });
  return resumed;
}
