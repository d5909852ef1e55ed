import { type Db, sql, type Tx } from "@/lib/platform/db";
import { markChanged } from "@/lib/platform/freshness";
import type { TaskRow } from "../find-task";
import { requestReview } from "../ledger/append";
import type { Entry } from "../ledger/entry";
import { PROJECTION_VERSION } from "./projection";
import type { Revision } from "./revision";
import { clearProjections, writeRevisions } from "./write.sql";

const PAGE = 500;

/** Adds to `revision` the entries of a task's ledger that come after `progress`. */
export async function replay(
  db: Db,
  task: TaskRow,
  revision: Revision,
  progress: { sequence: number; events: number },
  check?: (entry: Entry) => Promise<void>,
): Promise<void> {
  for (let full = true; full;) {
    const rows = await db.query(sql<Entry & { sequence: number; receivedAt: Date; sessionId: string | null }>`
      select sequence, event_kind as kind, payload_json as payload, received_at, session_id from task_events
      where task_id = ${task.id} and sequence > ${progress.sequence} order by sequence limit ${PAGE}`);
    for (const row of rows) {
      await check?.(row);
      revision.add(row, row.receivedAt.toISOString(), row.sessionId);
      progress.sequence = row.sequence;
      progress.events++;
    }
    full = rows.length === PAGE;
  }
}

/** The caller holds the task's lock, and `revision` has its whole ledger. */
export async function replaceProjection(
  tx: Tx,
  task: TaskRow,
  revision: Revision,
  eventCount: number,
): Promise<void> {
  await clearProjections(tx, [task.id]);
  await writeRevisions(tx, [
    { task: { ...task, eventCount, projectionVersion: PROJECTION_VERSION }, revision },
  ]);
  if (revision.projection.reviewed) await requestReview(tx, task);
  markChanged(tx, task.organizationId);
}
