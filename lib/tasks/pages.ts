import { type Db, only, sql } from "@/lib/platform/db";
import type { TaskRow } from "./find-task";
import type { PageChoice, TaskView } from "./schemas";

/** Messages and artifacts, counted together. */
const ENTRIES_PER_PAGE = 100;

export interface TaskPage {
  page: NonNullable<TaskView["page"]>;
  positions: number[];
}

/**
 * Pages count from the task's beginning, so that they stand still while it grows. The last one takes the
 * remainder too, so that it never opens nearly empty.
 */
export async function pageOf(db: Db, task: TaskRow, choice: PageChoice): Promise<TaskPage> {
  const ofTask = sql`task_id = ${task.id} and projection_version = ${task.projectionVersion}`;
  const entries = sql`(
    select position from message_projections where ${ofTask}
    union all select position from artifact_projections where ${ofTask}) entries`;
  const { total, newestArtifact } = only(
    await db.query(sql<{ total: number; newestArtifact: number | null }>`
      select count(*)::int as total, (select max(position)::int from artifact_projections where ${ofTask}) as newest_artifact
      from ${entries}`),
  );
  const count = Math.max(1, Math.floor(total / ENTRIES_PER_PAGE));
  const number = choice === "last" ? count : Math.min(choice, count);
  const isLast = number === count;
  const rows = await db.query(sql<{ position: number }>`
    select position::int from ${entries} order by position
    offset ${(number - 1) * ENTRIES_PER_PAGE} limit ${ENTRIES_PER_PAGE * (isLast ? 2 : 1)}`);
  const positions = rows.map(({ position }) => position);
  // An artifact stands where it began, so a result written between many messages would be pages back.
  if (isLast && newestArtifact !== null) positions.push(newestArtifact);
  return { page: { number, count }, positions };
}
