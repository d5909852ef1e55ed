import { rowsLike, sql, type Tx } from "@/lib/platform/db";
import { scheduleRemoval, type ObjectRef, requireWritten } from "@/lib/platform/objects/register.sql";
import { type Entry, isWire, type IncomingEntry } from "./entry";

function objectsIn(entry: Entry): string[] {
  if (!isWire(entry)) return [];
  const { archiveKeys = [], files = [] } = entry.payload;
  return [...archiveKeys, ...files.map(({ digest }) => digest)];
}

/** Lists the objects that new entries name, and those of the commands that they record. Most entries have none. */
export async function recordObjectUse(tx: Tx, entries: IncomingEntry[]): Promise<void> {
  const rows = entries.flatMap(({ task, entry }) =>
    objectsIn(entry).map((digest) => ({ task_id: task.id, digest, organization_id: task.organizationId })),
  );
  const commandIds = entries.flatMap(({ entry, requestId }) =>
    entry.kind === "message.recorded" && requestId ? requestId : [],
  );
  if (rows.length + commandIds.length === 0) return;
  const named = await tx.query(sql<ObjectRef>`
    insert into task_objects (task_id, digest, organization_id)
    select task_id, digest, organization_id from ${rowsLike("task_objects", rows)}
    union select task_id, payload_object_key, organization_id from task_commands
      where id = any(${commandIds}::uuid[]) and payload_object_key is not null
    on conflict do nothing
    returning organization_id, digest`);
  if (named.length > 0) await requireWritten(tx, named);
}

/** What came too late for a redacted task has had its files stored already. */
export async function releaseObjects(tx: Tx, dropped: IncomingEntry[]): Promise<void> {
  for (const { task, entry } of dropped) {
    const digests = objectsIn(entry);
    if (digests.length > 0) await scheduleRemoval(tx, task.organizationId, digests, []);
  }
}
