import { type Db, sql } from "@/lib/platform/db";
import { sha256 } from "@/lib/platform/ids";
import { objectStore } from "@/lib/platform/objects/store";
import { REFERENCED_OBJECTS } from "../referenced-objects";
import { tableNamesOf, type Table } from "./catalogue.sql";
import type { ReportProgress, Trailer } from "./format";
import { batchesOf } from "./rows.sql";
import type { AddEntry } from "./write-archive";

export interface BackupCallbacks {
  progress: ReportProgress;
  /** An object that a row names is missing or corrupt. The backup goes on without it. */
  damaged(organizationId: string, reason: string): void;
}

/** Each with the spare copy that stands in while a late removal has taken the object itself. */
const REGISTERED = sql`
  select organization_id, digest, spares_json ->> -1 as spare
  from (${REFERENCED_OBJECTS}) named left join stored_objects using (organization_id, digest)`;

/** In a store that has yet to be migrated to `task_objects`. */
const UNREGISTERED = sql`
  select *, null as spare from (
    select organization_id, digest from artifact_access
    union select organization_id, payload_object_key from task_commands where payload_object_key is not null
    union select organization_id, json_array_elements_text(payload_json -> 'archiveKeys') from task_events
    union select organization_id, json_array_elements(payload_json -> 'files') ->> 'digest' from task_events) named`;

/** Reads the store itself, because `getObject` cannot run inside the snapshot's transaction. */
export async function copyObjects(
  db: Db,
  tables: Table[],
  add: AddEntry,
  watcher: BackupCallbacks,
): Promise<Trailer> {
  const named = sql<{ organizationId: string; digest: string; spare: string | null; total: number }>`
    select *, count(*) over () as total
    from (${tableNamesOf(tables).includes("task_objects") ? REGISTERED : UNREGISTERED}) objects`;
  const store = objectStore();
  const count = { objects: 0, damagedObjects: 0 };
  for await (const batch of batchesOf(db, named)) {
    for (const { organizationId, digest, spare, total } of batch) {
      const bytes =
        (await store.read(organizationId, digest)) ??
        (spare ? await store.read(organizationId, spare) : null);
      if (bytes && sha256(bytes) === digest) {
        await add({ type: "object", organizationId, digest, bytes });
        count.objects++;
      } else {
        watcher.damaged(organizationId, `The stored object ${digest} is ${bytes ? "corrupt" : "missing"}.`);
        count.damagedObjects++;
      }
      watcher.progress("Objects", count.objects + count.damagedObjects, total);
    }
  }
  return count;
}
