import { mkdir } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { type Db, db, sql } from "@/lib/platform/db";
import { cannotStart, TaskbayError } from "@/lib/platform/errors";
import { tryParseJson } from "@/lib/platform/loose-json";
import { objectStore } from "@/lib/platform/objects/store";
import { runtime } from "@/lib/platform/runtime";
import { readIfIntact } from "../referenced-objects";
import { hasEmbeddedDatabase, storeIdOf } from "./find";
import {
  embeddedLocationId,
  fileIdentity,
  databaseLocationIds,
  describeDatabase,
  serverStartTime,
} from "./location";

/**
 * A store and its copies keep objects under the same names, so each would collect what only the other needs. An owner
 * record in the object store says which of them it belongs to. Unrelated stores share no name, and have a record each.
 */

const FOLDER = "owners";
/** A running process renews its owner record every minute. */
const OWNER_RECORD_LASTS_MS = 150_000;

const OWN_PLACE = "its own A2A_S3_BUCKET, A2A_S3_PREFIX or object directory";
const HOW_TO_SEPARATE = `Give this one ${OWN_PLACE}, with a copy of the objects. If the other will never run again, run \`taskbay store take-over\`.`;

const ownerRecordSchema = z.object({
  /** Where the owner's database is, in words for a message. */
  database: z.string(),
  /** The owner's `databaseLocationIds`. */
  homes: z.array(z.string()),
  /** Where the owner record was written. Found anywhere else, it has been copied along with the objects. */
  place: z.string().nullable(),
  generation: z.int(),
  server: z.string().nullable(),
  renewedAt: z.number(),
});
export type OwnerRecord = z.infer<typeof ownerRecordSchema>;

async function placeOfObjects(): Promise<string | null> {
  const { s3, objectDir } = runtime().config;
  return s3 ? objectStore().place : fileIdentity(objectDir);
}

export async function readOwnerRecord(storeId: string): Promise<OwnerRecord | null> {
  const bytes = await objectStore().read(FOLDER, storeId);
  return bytes && (ownerRecordSchema.safeParse(tryParseJson(bytes.toString())).data ?? null);
}

export async function writeOwnerRecord(db: Db, storeId: string, generation: number): Promise<void> {
  const { config } = runtime();
  if (!config.s3) await mkdir(config.objectDir, { recursive: true, mode: 0o700 });
  const [homes, place] = [await databaseLocationIds(db), await placeOfObjects()];
  const owner: OwnerRecord = {
    database: describeDatabase(config),
    homes,
    place,
    generation,
    server: await serverStartTime(db),
    renewedAt: Date.now(),
  };
  await objectStore().write(FOLDER, storeId, Buffer.from(JSON.stringify(owner)));
}

async function belongsToAnotherCopy(owner: OwnerRecord, homes: string[]): Promise<boolean> {
  return !homes.some((home) => owner.homes.includes(home)) && owner.place === (await placeOfObjects());
}

/**
 * Whether the owner record was renewed just now through another PostgreSQL server. After a restart or a failover it then
 * lapses. If that server is the original of a clone, it is renewed again, and the clone's rows fall behind.
 */
export async function mayBeInUseElsewhere(owner: OwnerRecord | null | undefined): Promise<boolean> {
  if (!owner?.server || Date.now() - owner.renewedAt > OWNER_RECORD_LASTS_MS) return false;
  const isSameStore = (await databaseLocationIds(db())).some((home) => owner.homes.includes(home));
  return (
    isSameStore && owner.server !== (await serverStartTime(db())) && owner.place === (await placeOfObjects())
  );
}

export function inUseElsewhereError({ database }: OwnerRecord): TaskbayError {
  return cannotStart(
    `The objects in ${objectStore().place} are in use by a newer state of this store, in ${database}, so this database seems to be a clone of it. ` +
      HOW_TO_SEPARATE,
  );
}

export async function requireOwnObjects(owner: OwnerRecord | null): Promise<void> {
  if (!owner || !(await belongsToAnotherCopy(owner, await databaseLocationIds(db())))) return;
  throw cannotStart(
    `The objects in ${objectStore().place} belong to another copy of this store, in ${owner.database}, and each would delete the other's files. ` +
      HOW_TO_SEPARATE,
  );
}

/** Asked before every removal, since the objects can be taken over at any time. */
export async function ownsObjects(): Promise<boolean> {
  const owner = await readOwnerRecord(await storeIdOf(db()));
  if (!owner) return true;
  if (await belongsToAnotherCopy(owner, await databaseLocationIds(db()))) return false;
  return !(await mayBeInUseElsewhere(owner));
}

/** A restore may replace the store that was in its place, or the embedded one of its data directory. */
export async function requireObjectsUnowned(db: Db, storeId: string): Promise<void> {
  const { config } = runtime();
  const owner = await readOwnerRecord(storeId);
  const homes = [...(await databaseLocationIds(db)), await embeddedLocationId(config)];
  if (!(owner ? await belongsToAnotherCopy(owner, homes) : await hasObjectsWithoutOwnerRecord(storeId)))
    return;
  throw new TaskbayError(
    "store_not_empty",
    `The objects in ${objectStore().place} belong to another copy of this store${owner ? `, in ${owner.database}` : ""}, so nothing was restored. ` +
      `Give the restored one ${OWN_PLACE}. If the other will never run again, pass --take-over.`,
  );
}

/** Release 0.1.0 wrote no owner record, so its objects are known only by being there. */
async function hasObjectsWithoutOwnerRecord(storeId: string): Promise<boolean> {
  const { config } = runtime();
  const inDataDir = !config.s3 && config.objectDir.startsWith(config.dataDir + path.sep);
  if (config.databaseUrl === null ? inDataDir : hasEmbeddedDatabase(config)) return false;
  const objects = objectStore().list(storeId)[Symbol.asyncIterator]();
  return !(await objects.next().finally(() => objects.return?.())).done;
}

/** Refuses an object store that has none of the `count` newest objects that rows name. */
export async function requireNewestObjects(count: number): Promise<void> {
  const newest = (): Promise<{ organizationId: string; digest: string }[]> =>
    db().query(sql`
      select organization_id, digest from (select * from task_objects order by task_id desc limit 200) recent
      left join stored_objects using (organization_id, digest) order by put_at desc nulls last, digest limit ${count}`);
  const sample = await newest();
  for (const { organizationId, digest } of sample) if (await readIfIntact(organizationId, digest)) return;
  // A redaction may have removed them just now.
  if (!(await newest()).some(({ digest }) => digest === sample[0]?.digest)) return;
  throw cannotStart(
    `The database names files that are not in ${objectStore().place}. ` +
      "Check --data-dir, A2A_ARTIFACT_DATA_DIR and the A2A_S3_ settings: every process needs the same objects. " +
      "If the files are lost for good, run `taskbay store take-over` to go on without them.",
  );
}
