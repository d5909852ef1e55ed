import { type Db, sql } from "@/lib/platform/db";

/** Every object that a row names, once. */
export const NAMED_OBJECTS = sql<{ organizationId: string; digest: string }>`
  select organization_id, digest from artifact_access
  union select organization_id, payload_object_key from task_commands where payload_object_key is not null
  union select organization_id, json_array_elements_text(payload_json -> 'archiveKeys') from task_events
  union select organization_id, json_array_elements(payload_json -> 'files') ->> 'digest' from task_events`;

/** Keeps every object in place until the transaction ends. Call it before reading the rows that name them. */
export async function holdObjects(db: Db): Promise<void> {
  await db.query(sql`select pg_advisory_xact_lock_shared(hashtext('taskbay:objects'))`);
}
