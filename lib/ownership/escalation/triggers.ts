import { memberMay } from "@/lib/access";
import { type Sql, sql, type Tx } from "@/lib/platform/db";
import type { TaskRow } from "@/lib/tasks";
import { availableOwner } from "../absence";
import type { EscalationStep } from "../entities";
import type { AssignmentView } from "../schemas";

/** What one cause of escalation means. Its SQL may speak of the open or troubled task `t`. */
export interface EscalationTrigger {
  /** At most one row, while the cause holds: `since` starts the clock, and each `subject` has its own steps. */
  clock: Sql;
  /** Whether the member `m` could do what is needed, were it escalated to them in this step. */
  canAct(step: EscalationStep): Sql;
  /** Whether a step to one member makes them the owner. */
  makesOwner(now: AssignmentView): boolean;
  /** Clears the way for those whom a step has reached. */
  afterReaching?(tx: Tx, task: TaskRow, subject: string, reached: string[]): Promise<void>;
}

const mayOperate = ({ targetType }: EscalationStep): Sql =>
  memberMay("m", "operate", { task: "t", asOwner: targetType === "membership" });

/**
 * Being assigned a task is not claiming it, but any change of owner by a person starts the steps anew. They
 * go on under their subject for as long as something waits that was there at the last one.
 */
export const unclaimed = (needsOf: (task: string) => Sql): EscalationTrigger => ({
  clock: sql`
    select start.since, coalesce((
      select subject from task_assignment_events
      where task_id = t.id and cause = 'unclaimed' and created_at > start.since order by sequence desc limit 1
    ), extract(epoch from start.since)::text) as subject
    from (select min(since) as since from ${needsOf("t")} each_need) need
    left join task_assignments a on a.task_id = t.id
    cross join lateral (select greatest(need.since, a.handed_at) as since) start
    where need.since is not null and (a.claimed_at is null or ${availableOwner("t")} is null)`,
  canAct: mayOperate,
  makesOwner: () => true,
});

export const overdue = (): EscalationTrigger => ({
  clock: sql`
    select extract(epoch from a.due_at)::text as subject, a.due_at as since
    from task_assignments a where a.task_id = t.id and a.due_at is not null and t.terminal_at is null`,
  canAct: mayOperate,
  // Whoever claimed it when it was late already is seeing to it.
  makesOwner: ({ claimedAt, dueAt, ownerAbsent }) =>
    ownerAbsent || !(claimedAt && dueAt && claimedAt > dueAt),
});
