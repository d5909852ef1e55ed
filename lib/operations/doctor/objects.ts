import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { db, sql } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { objectStore } from "@/lib/platform/objects/store";
import { runtime } from "@/lib/platform/runtime";
import { readIfIntact } from "../referenced-objects";
import { checkDirectory } from "./files";
import { failure, ok, safeMessageOf, type CheckResult } from "./finding";

/** From each end of each table. */
const SAMPLE = 10;

export async function checkObjectStore(): Promise<CheckResult> {
  const { s3, objectDir } = runtime().config;
  if (!s3) {
    const directory = await checkDirectory(objectDir, "A2A_ARTIFACT_DATA_DIR");
    if (directory.status !== "ok" || !existsSync(objectDir)) return directory;
  }
  const store = objectStore();
  // On a disk no folder is made for it: one would stay, and perhaps belong to the wrong user.
  const [folder, name, bytes] = [s3 ? "doctor" : ".", `probe-${newId()}`, randomBytes(32)];
  let step = "written to";
  try {
    await store.write(folder, name, bytes);
    try {
      step = "read from";
      if (!(await store.read(folder, name))?.equals(bytes))
        throw new Error("It did not come back as written");
      step = "removed from";
    } finally {
      await store.remove(folder, name);
    }
    return ok(`A test file was written to ${store.place}, read and removed.`);
  } catch (error) {
    return failure(
      `A test file could not be ${step} ${store.place}: ${safeMessageOf(error)}.`,
      s3
        ? "Check A2A_S3_BUCKET, A2A_S3_ENDPOINT and A2A_S3_REGION, and that the key may put, get, list and delete."
        : "Make room there, or name another directory with A2A_ARTIFACT_DATA_DIR.",
    );
  }
}

/** The oldest show a store that was moved, and the newest a process that writes elsewhere. */
export async function checkReferencedObjects(): Promise<CheckResult> {
  const ends = ["asc", "desc"].flatMap((way) => [
    sql`(select organization_id, payload_object_key as digest from task_commands order by id ${sql.raw(way)} limit ${SAMPLE})`,
    sql`(select organization_id, digest from artifact_access order by task_id ${sql.raw(way)} limit ${SAMPLE})`,
  ]);
  const sample = await db().query(sql<{ organizationId: string; digest: string }>`
    select * from (${sql.join(ends, sql` union `)}) named where digest is not null`);
  if (sample.length === 0) return ok("There are no stored objects to check.");
  let damaged = 0;
  for (const { organizationId, digest } of sample)
    if (!(await readIfIntact(organizationId, digest))) damaged++;
  if (damaged === 0) return ok(`The oldest and newest objects are intact (${sample.length} read).`);
  return failure(
    `Missing or corrupt in ${objectStore().place}: ${damaged} of ${sample.length} sampled objects.`,
    "Give every process the same A2A_ARTIFACT_DATA_DIR or A2A_S3_BUCKET, and copy into it what they wrote elsewhere. Otherwise restore a backup.",
  );
}
