import { type Sql, sql } from "@/lib/platform/db";
import { needsOfTask } from "@/lib/tasks";

/** What the task with this alias needs an operator for now. A pause for approval needs one only after a no. */
export function needsOf(task: string): Sql {
  const t = sql.table(task);
  const requests = sql`select from decision_requests asked where asked.task_id = ${t}.id`;
  // The no came during this pause, or when the agent first showed it.
  return needsOfTask(
    task,
    sql`exists (${requests} and (asked.closed_at >= ${t}.waiting_since
        or asked.status in ('rejected', 'changes_requested', 'expired')))
      and not exists (${requests} and asked.closed_at is null)`,
  );
}

/** The `id` and `title` of the requests of the task `t`, which a search finds it by. */
export const REQUEST_TITLES = sql`select id, title from decision_requests where task_id = t.id`;
