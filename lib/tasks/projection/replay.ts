import { type Db, sql, type Tx } from "@/lib/platform/db";
import { markChanged } from "@/lib/platform/freshness";
import { LIMITS } from "@/lib/platform/limits";
import { type EventPage, eventPage } from "../events";
import type { TaskRow } from "../find-task";
import { queueRequestSync } from "../ledger/append";
import type { Entry } from "../ledger/entry";
import { EMPTY_PROJECTION, PROJECTION_VERSION } from "./projection";
import { ProjectionUpdate } from "./update";
import { clearProjections, writeContent, writeUpdates } from "./write.sql";

const PAGE = 500;

/** Adds to `revision` the entries of a task's ledger that come after `progress`. */
export async function replayLedger(
  db: Db,
  task: TaskRow,
  revision: ProjectionUpdate,
  progress: { sequence: number; events: number },
  check?: (entry: Entry) => Promise<void>,
): Promise<void> {
  let bytes = 0;
  for await (const page of pagesAfter(db, task, progress.sequence)) {
    for (const row of page.rows) {
      await check?.(row);
      revision.add(row, row.receivedAt.toISOString(), row.sessionId);
      progress.sequence = row.sequence;
      progress.events++;
    }
    if ((bytes += page.bytes) > LIMITS.pageBytes || !revision.hasContent) revision.dropContent();
  }
}

type Recorded = Entry & { sequence: number; receivedAt: Date; sessionId: string | null };

export async function* pagesAfter(
  db: Db,
  task: TaskRow,
  sequence: number,
): AsyncGenerator<{ rows: Recorded[]; bytes: number }, void> {
  for (let after: number | null = sequence; after !== null;) {
    const { rows, bytes, next }: EventPage = await eventPage(db, task.id, {
      limit: PAGE,
      order: "asc",
      after,
    });
    const columns = sql`sequence, event_kind as kind, payload_json as payload, received_at, session_id`;
    yield { rows: await db.query(sql<Recorded>`select ${columns} from task_events ${rows}`), bytes };
    after = next;
  }
}

/** The caller holds the task's lock, and `revision` has its whole ledger. */
export async function replaceProjection(
  tx: Tx,
  task: TaskRow,
  revision: ProjectionUpdate,
  eventCount: number,
): Promise<void> {
  await clearProjections(tx, [task.id]);
  const rebuilt = { ...task, eventCount, projectionVersion: PROJECTION_VERSION };
  // What was too large to keep in memory is folded again, and written page by page as ingestion wrote it.
  let projection = EMPTY_PROJECTION;
  for await (const { rows } of revision.hasContent ? [] : pagesAfter(tx, task, 0)) {
    const part = new ProjectionUpdate(projection);
    for (const row of rows) part.add(row, row.receivedAt.toISOString(), row.sessionId);
    await writeContent(tx, [{ task: rebuilt, revision: part }]);
    projection = part.projection;
  }
  await writeUpdates(tx, [{ task: rebuilt, revision }]);
  if (revision.projection.reviewed) await queueRequestSync(tx, task);
  markChanged(tx, task.organizationId);
}
