import { mkdir } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { type Db, db, sql } from "@/lib/platform/db";
import { hasCode, TaskbayError } from "@/lib/platform/errors";
import { getObject } from "@/lib/platform/objects";
import { objectStore } from "@/lib/platform/objects/store";
import { runtime } from "@/lib/platform/runtime";
import { hasEmbedded, storeIdOf } from "./find";
import { embeddedHome, fileIdentity, homesOf, placeOf, serverOf } from "./place";

/**
 * A store and its copies keep objects under the same names, so each would collect what only the other needs. A claim
 * in the object store says which of them it belongs to. Unrelated stores share no name, and have a claim each.
 */

const FOLDER = "owners";
/** A running process renews its claim every minute. */
const CLAIM_LASTS_MS = 150_000;

const claimSchema = z.object({
  /** For people. */
  database: z.string(),
  homes: z.array(z.string()),
  /** Where the claim was written. Found anywhere else, it has been copied along with the objects. */
  place: z.string().nullable(),
  generation: z.int(),
  server: z.string().nullable(),
  renewedAt: z.number(),
});
export type Claim = z.infer<typeof claimSchema>;

async function placeOfObjects(): Promise<string | null> {
  const { s3, objectDir } = runtime().config;
  return s3 ? objectStore().place : fileIdentity(objectDir);
}

export async function readClaim(storeId: string): Promise<Claim | null> {
  const bytes = await objectStore().read(FOLDER, storeId);
  try {
    return bytes && claimSchema.parse(JSON.parse(bytes.toString()));
  } catch {
    return null;
  }
}

export async function writeClaim(db: Db, storeId: string, generation: number): Promise<void> {
  const { config } = runtime();
  if (!config.s3) await mkdir(config.objectDir, { recursive: true, mode: 0o700 });
  const [homes, place] = [await homesOf(db), await placeOfObjects()];
  const claim: Claim = {
    database: placeOf(config),
    homes,
    place,
    generation,
    server: await serverOf(db),
    renewedAt: Date.now(),
  };
  await objectStore().write(FOLDER, storeId, Buffer.from(JSON.stringify(claim)));
}

async function isAnothers(claim: Claim, homes: string[]): Promise<boolean> {
  return !homes.some((home) => claim.homes.includes(home)) && claim.place === (await placeOfObjects());
}

/**
 * Whether the claim was renewed just now through another PostgreSQL server. After a restart or a failover it then
 * lapses. If that server is the original of a clone, it is renewed again, and the clone's rows fall behind.
 */
export async function mayBeInUseElsewhere(claim: Claim | null | undefined): Promise<boolean> {
  if (!claim?.server || Date.now() - claim.renewedAt > CLAIM_LASTS_MS) return false;
  const isSameStore = (await homesOf(db())).some((home) => claim.homes.includes(home));
  return isSameStore && claim.server !== (await serverOf(db())) && claim.place === (await placeOfObjects());
}

export function inUseElsewhere({ database }: Claim): TaskbayError {
  return new TaskbayError(
    "cannot_start",
    `The objects in ${objectStore().place} are in use by a newer state of this store, in ${database}, so this database seems to be a clone of it. ` +
      `Give this one ${OWN_PLACE}, with a copy of the objects. If the other is out of use for good, run \`taskbay store take-over\`.`,
  );
}

const OWN_PLACE = "its own A2A_S3_BUCKET, A2A_S3_PREFIX or object directory";

export async function requireOwnObjects(claim: Claim | null): Promise<void> {
  if (!claim || !(await isAnothers(claim, await homesOf(db())))) return;
  throw new TaskbayError(
    "cannot_start",
    `The objects in ${objectStore().place} belong to another copy of this store, in ${claim.database}, and each would delete the other's files. ` +
      `Give this one ${OWN_PLACE}, with a copy of the objects. If the other is out of use for good, run \`taskbay store take-over\`.`,
  );
}

/** Asked before every removal, since the objects can be taken over at any time. */
export async function ownsObjects(): Promise<boolean> {
  const claim = await readClaim(await storeIdOf(db()));
  return !claim || !((await isAnothers(claim, await homesOf(db()))) || (await mayBeInUseElsewhere(claim)));
}

/** A restore may succeed the store that was in its place, or the embedded one of its data directory. */
export async function requireFreeObjects(db: Db, storeId: string): Promise<void> {
  const { config } = runtime();
  const claim = await readClaim(storeId);
  const homes = [...(await homesOf(db)), await embeddedHome(config)];
  if (!(claim ? await isAnothers(claim, homes) : await holdsUnclaimedObjects(storeId))) return;
  throw new TaskbayError(
    "store_not_empty",
    `The objects in ${objectStore().place} belong to another copy of this store${claim ? `, in ${claim.database}` : ""}, so nothing was restored. ` +
      `Give the restored one ${OWN_PLACE}. If the other is out of use for good, pass --take-over.`,
  );
}

/** Those of a store that no release with claims has started yet. */
async function holdsUnclaimedObjects(storeId: string): Promise<boolean> {
  const { config } = runtime();
  const inDataDir = !config.s3 && config.objectDir.startsWith(config.dataDir + path.sep);
  if (config.databaseUrl === null ? inDataDir : hasEmbedded(config)) return false;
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
  for (const { organizationId, digest } of sample) if (await isWhole(organizationId, digest)) return;
  // A redaction may have removed them just now.
  if (!(await newest()).some(({ digest }) => digest === sample[0]?.digest)) return;
  throw new TaskbayError(
    "cannot_start",
    `The database names files that are not in ${objectStore().place}. ` +
      "Check --data-dir, A2A_ARTIFACT_DATA_DIR and the A2A_S3_ settings: every process needs the same objects. " +
      "If the files are lost for good, run `taskbay store take-over` to go on without them.",
  );
}

async function isWhole(organizationId: string, digest: string): Promise<boolean> {
  try {
    await getObject(organizationId, digest);
    return true;
  } catch (error) {
    if (hasCode(error, "object_damaged")) return false;
    throw error;
  }
}
