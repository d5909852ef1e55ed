import { memberMay } from "@/lib/access";
import { type Sql, sql, type Tx } from "@/lib/platform/db";
import { needsOf, type TaskRow } from "@/lib/tasks";
import { presentOwner } from "../presence";
import type { Step } from "./schemas";

/** What one cause of escalation means. Its SQL may speak of the open or troubled task `t`. */
export interface Watch {
  /** At most one row, while the cause holds: `since` starts the clock, and each `subject` has its own steps. */
  clock: Sql;
  /** Whether the member `m` could do what is needed, were it escalated to them in this step. */
  able(step: Step): Sql;
  /** Whether a step to one member makes them the owner. */
  assigns: boolean;
  /** Clears the way for those whom a step has reached. */
  makeWay?(tx: Tx, task: TaskRow, subject: string): Promise<{ approvalId: string }>;
}

const mayOperate = ({ targetType }: Step): Sql =>
  memberMay("m", "operate", { task: "t", asOwner: targetType === "membership" });

/** Being assigned a task is not claiming it, but gives its new owner the full time. */
export const unclaimed = (): Watch => ({
  clock: sql`
    select extract(epoch from need.since)::text as subject, greatest(need.since, a.handed_at) as since
    from (select min(since) as since from ${needsOf("t")} each_need) need
    left join task_assignments a on a.task_id = t.id
    where need.since is not null and (a.claimed_at is null or ${presentOwner("t")} is null)`,
  able: mayOperate,
  assigns: true,
});

export const overdue = (): Watch => ({
  clock: sql`
    select extract(epoch from a.due_at)::text as subject, a.due_at as since
    from task_assignments a where a.task_id = t.id and a.due_at is not null and t.terminal_at is null`,
  able: mayOperate,
  assigns: true,
});
