import type { Message } from "@/lib/model/messages";
import type { Part } from "@/lib/model/parts";
import { type Db, sql } from "@/lib/platform/db";
import { LIMITS } from "@/lib/platform/limits";
import { artifactsIn, ofTask } from "./content";
import type { TaskRow } from "./find-task";
import { fold, type FoldResult } from "./projection/fold";
import { type Arrival, assemble, NOTHING_YET } from "./projection/message-pieces";
import { EMPTY_PROJECTION, type Projection } from "./projection/projection";
import { pagesAfter } from "./projection/replay";
import type { TaskView } from "./schemas";

/** A task's content for a reader that has no pages: all of it at once, and then what each later event changes. */

/** `endsTurn`: it came with a pause or with the task's end. */
export type TranscriptMessage = Message & { endsTurn: boolean };

const ENDS_TURN = sql`coalesce((progress_json ->> 'ended')::boolean, false)`;

/** Oldest first. With `all`, as many as fit on a page. Otherwise the agent's last that ended a turn, and its last other. */
export function newestMessages(db: Db, task: TaskRow, all: boolean): Promise<TranscriptMessage[]> {
  const newestFirst = all
    ? sql`order by position desc`
    : sql`partition by ${ENDS_TURN} order by position desc`;
  return db.query(sql`
    select remote_message_id as message_id, role, parts_json as parts, ${ENDS_TURN} as ends_turn
    from (
      select *, sum(bytes) over (${newestFirst}) - bytes as newer_bytes
      from message_projections where ${ofTask(task)} and (${all} or role = 'ROLE_AGENT')) messages
    where newer_bytes < ${all ? LIMITS.pageBytes : 1} order by position`);
}

/** What one event shows of a message. A snapshot can list it in several pieces, which may repeat each other. */
export const partsIn = (arrival: Arrival): Part[] => assemble(NOTHING_YET, arrival).parts;

export async function wholeArtifacts(db: Db, task: TaskRow): Promise<TaskView["artifacts"]> {
  const artifacts = await db.query(sql<{ artifactId: string; position: number }>`
    select remote_artifact_id as artifact_id, position from artifact_projections where ${ofTask(task)}`);
  const whole = { from: 0, to: task.projection.position, bytes: 0 };
  return artifactsIn(
    db,
    task,
    artifacts.map((artifact) => ({ ...artifact, ...whole })),
  );
}

/** In bytes, without reading any of it. */
export function contentSizes(
  db: Db,
  task: TaskRow,
): Promise<Record<"messages" | "artifacts" | "files", number>> {
  return db.queryOne(sql`
    select (select coalesce(sum(bytes), 0) from message_projections where ${ofTask(task)}) as messages,
      (select coalesce(sum(bytes), 0) from artifact_segments where ${ofTask(task)}) as artifacts,
      (select coalesce(sum(size), 0) from artifact_access where task_id = ${task.id}) as files`);
}

/** How far a reader has come in a task's ledger. */
export interface Bookmark {
  sequence: number;
  projection: Projection;
}

export const BEGINNING: Bookmark = { sequence: 0, projection: EMPTY_PROJECTION };

/** Call it in the snapshot that `task` was read in. */
export async function bookmarkAt(db: Db, { id, projection }: TaskRow): Promise<Bookmark> {
  const { sequence } = await db.queryOne(sql<{ sequence: number }>`
    select coalesce(max(sequence), 0) as sequence from task_events where task_id = ${id}`);
  return { sequence, projection };
}

/** What each of the next page of events changed. It costs what those events do, however large the task has grown. */
export async function stepsAfter(db: Db, task: TaskRow, from: Bookmark): Promise<(Bookmark & FoldResult)[]> {
  const { value: page } = await pagesAfter(db, task, from.sequence).next();
  const steps: (Bookmark & FoldResult)[] = [];
  for (const row of page ? page.rows : []) {
    const before = steps.at(-1) ?? from;
    steps.push({ ...fold(before.projection, row, row.receivedAt.toISOString()), sequence: row.sequence });
  }
  return steps;
}
