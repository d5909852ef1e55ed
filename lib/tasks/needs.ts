import { type Sql, sql } from "@/lib/platform/db";

/** What an operator can be needed for, the most pressing first. */
export const NEEDS = ["uncertain", "lost", "held", "sign_in", "question", "failed"] as const;

/**
 * What the task with this alias needs an operator for now: rows of `kind`, `since`, `command_id` and `sender_id`.
 * A pause leaves as soon as its answer or a cancel is accepted, and comes back if that fails. A refusal never
 * does, so its pause comes back while it cannot be delivered.
 */
export function needsOf(task: string): Sql {
  const t = sql.table(task);
  const requests = sql`select from decision_requests asked where asked.task_id = ${t}.id`;
  return sql`(
    select c.status as kind, c.updated_at as since, c.id as command_id, c.membership_id as sender_id
    from task_commands c
    where c.task_id = ${t}.id and c.status in ('failed', 'uncertain') and c.resolution is null
    union all
    select case ${t}.waits_for when 'approval' then 'held' else ${t}.waits_for end, ${t}.waiting_since, null, null
    where case ${t}.waits_for
        -- Its request was turned down, now or when the agent first showed the pause, and the agent has not been told.
        when 'approval' then exists (${requests} and (asked.closed_at >= ${t}.waiting_since
            or asked.status in ('rejected', 'changes_requested', 'expired')))
          and not exists (${requests} and asked.closed_at is null)
        else ${t}.waits_for is not null end
      and not exists (
        select from task_commands c where c.task_id = ${t}.id and c.status in ('pending', 'dispatching')
          and (c.action = 'cancelTask' or c.pause_id is not null or c.approval_id is not null)
          and not (c.is_refusal and c.last_error is not null)))`;
}

/** Narrows a search for needs to the few tasks that can have one. Indexes answer it, however many have finished. */
export function mayNeedSomeone(task: string): Sql<boolean> {
  return sql`${sql.ref(`${task}.id`)} in (
    select id from tasks where terminal_at is null
    union select task_id from task_commands where status in ('failed', 'uncertain') and resolution is null)`;
}
