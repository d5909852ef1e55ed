import { z } from "zod";
import type { Actor } from "@/lib/platform/actor";
import { type Db, type Sql, sql } from "@/lib/platform/db";
import { MiB } from "@/lib/platform/limits";
import { type Page, readCursor, toCursor } from "@/lib/platform/paging";
import { readableTask } from "./find-task";
import { readWithinMemoryLimit } from "./large-reads";
import type { EventQuery, EventView } from "./schemas";

/** How much payload one page of events may carry before it ends early. It always has at least one event. */
const EVENT_PAGE_BYTES = 4 * MiB;

export interface EventPage {
  /** Follows `select … from task_events`. */
  rows: Sql;
  bytes: number;
  /** The sequence of its last event, if more follow. */
  next: number | null;
}

/** Finds the end of the page that follows the sequence `after`. It goes event by event, to measure none in vain. */
export async function eventPage(
  db: Db,
  taskId: string,
  { limit, order, after }: Pick<EventQuery, "limit" | "order"> & { after?: number },
): Promise<EventPage> {
  const [direction, past] = order === "asc" ? [sql`asc`, sql`>`] : [sql`desc`, sql`<`];
  const beyond = (sequence: Sql | number | undefined): Sql =>
    sql`task_id = ${taskId} and ${sequence === undefined ? sql`true` : sql`sequence ${past} ${sequence}`}`;
  const following = (sequence: Sql | number | undefined): Sql => sql`
    select sequence, octet_length(payload_json::text) as bytes from (
      select sequence, payload_json from task_events where ${beyond(sequence)} order by sequence ${direction} limit 1) event`;
  const [end] = await db.query(sql<{ sequence: number; bytes: number; more: boolean }>`
    with recursive page (count, sequence, bytes) as (
      select 1, * from (${following(after)}) first
      union all
      select count + 1, next.sequence, page.bytes + next.bytes from page, lateral (${following(sql`page.sequence`)}) next
      where count < ${limit} and page.bytes < ${EVENT_PAGE_BYTES})
    select sequence, bytes, exists (select from task_events where ${beyond(sql`page.sequence`)}) as more
    from (select * from page order by count desc limit 1) page`);
  const within = end ? sql`not sequence ${past} ${end.sequence}` : sql`false`;
  return {
    rows: sql`where ${beyond(after)} and ${within} order by sequence ${direction}`,
    bytes: end?.bytes ?? 0,
    next: end?.more ? end.sequence : null,
  };
}

export function listEvents(actor: Actor, id: string, query: EventQuery): Promise<Page<EventView>> {
  return readWithinMemoryLimit(async (db, mayRead) => {
    const task = await readableTask(db, actor, id);
    const after = readCursor(z.int(), query.cursor);
    const { rows, bytes, next } = await eventPage(db, task.id, { ...query, after });
    if (!mayRead(bytes)) return null;
    const events = await db.query(sql<Omit<EventView, "receivedAt"> & { receivedAt: Date }>`
      select id, sequence, source, event_kind as kind, trace_id, received_at, payload_json as payload
      from task_events ${rows}`);
    return {
      items: events.map((event) => ({ ...event, receivedAt: event.receivedAt.toISOString() })),
      next: next === null ? null : toCursor(next),
    };
  });
}
