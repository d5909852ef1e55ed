import { allowed, memberMay } from "@/lib/access";
import { awaitsDecision, LIVE_REQUEST } from "@/lib/approvals";
import { isAway, presentOwner } from "@/lib/ownership";
import type { MemberActor } from "@/lib/platform/actor";
import { type Sql, sql } from "@/lib/platform/db";
import { matchesSearch, mayNeedSomeone, needsOf } from "@/lib/tasks";
import { KINDS, type Narrowing, type View } from "./schemas";

/**
 * The inbox stores nothing: an item is worked out from a task's present state, so it leaves in the transaction
 * that answers it. The aliases are `t` for the task, `m` the reader, `a` its assignment and `r` its live request.
 */

/** A snoozed item comes back this long before its deadline, in time for someone to act. */
export const WAKE_LEAD_MS = 15 * 60_000;

export const DEADLINE = sql`least(case when t.terminal_at is null then a.due_at end, r.expires_at)`;
const OVERDUE = sql`t.terminal_at is null and a.due_at <= now()`;
const OWN = sql`a.assignee_membership_id = m.id`;

/** Until a person takes the task or hands it on. */
const ESCALATED = sql`a.escalated_at is not null and exists (
  select from task_assignment_events step
  where step.task_id = t.id and step.reached_json ? m.id::text and (step.cause = 'undecided') = (need.kind = 'approval')
    and step.created_at >= greatest(need.since, a.handed_at))`;

/** A request that only its expiry would end. Inside, `m` is each member in turn. */
function isStuck(): Sql {
  const revises = sql`r.status = 'changes_requested' and r.requester_membership_id = m.id
    and ${memberMay("m", "operate", { task: "t" })} and not ${isAway("m")}`;
  return sql`not exists (
    select from memberships m where m.organization_id = t.organization_id and (${revises} or ${awaitsDecision()}))`;
}

function reason({ role }: MemberActor): Sql {
  return sql`case
    when need.kind = 'approval' then case
      when r.status = 'changes_requested' and r.requester_membership_id = m.id then 'requester'
      when not ${awaitsDecision()} then case when ${role === "admin" ? isStuck() : sql`false`} then 'stuck' end
      when r.assigned_membership_id = m.id then 'delegated'
      when ${ESCALATED} then 'escalated'
      else 'reviewer' end
    when not ${memberMay("m", "operate", { task: "t" })} then null
    when ${ESCALATED} then 'escalated'
    when ${OWN} then case when a.claimed_at is null then 'assigned' else 'owner' end
    when need.sender_id = m.id then 'sender'
    when a.assignee_membership_id is null then
      case when t.started_by_membership_id = m.id then 'starter' else 'unowned' end
    when ${presentOwner("t")} is null then 'owner_absent' end`;
}

/** Of all that a task waits for, the most pressing that needs the reader, or else the most pressing. */
function item(actor: MemberActor): Sql {
  return sql`
    select *, max(since) over () as newest_since from (
      select need.*, ${reason(actor)} as reason from (
        select 'approval' as kind, created_at as since, null::uuid as command_id, null::uuid as sender_id
        from decision_revisions where request_id = r.id and number = r.current_revision
        union all select * from ${needsOf("t")} operators
        union all select 'overdue', a.due_at, null, null where ${OVERDUE}) need) needs
    order by reason is null, array_position(${KINDS}::text[], kind), since limit 1`;
}

/** A snooze holds until its time or a deadline comes near, or until the task brings something new. */
const WAKES_AT = sql`least(z.until, ${DEADLINE} - ${WAKE_LEAD_MS}::float8 * interval '1 millisecond')`;
const LATEST_NEWS = sql`greatest(item.newest_since,
  (select max(created_at) from task_assignment_events where task_id = t.id and kind in ('assigned', 'released', 'escalated')),
  (select max(created_at) from decisions where request_id = r.id and outcome = 'delegate'))`;
const SNOOZED = sql`case when z.until is null or item.reason is null then false
  else ${WAKES_AT} > now() and z.snoozed_at >= ${LATEST_NEWS} end`;
export const SNOOZED_UNTIL = sql`case when ${SNOOZED} then ${WAKES_AT} end`;

function inView(view: View): Sql {
  const live = mayNeedSomeone("t");
  // Only spares the database from working out an item for each task that is merely running.
  const waits = sql`${live} and (t.waits_for is not null or a.due_at <= now() or exists (
    select from task_commands where task_id = t.id and status in ('failed', 'uncertain') and resolution is null))`;
  return {
    "needs-you": sql`${waits} and item.reason is not null and not ${SNOOZED}`,
    snoozed: sql`${live} and z.until > now() and ${SNOOZED}`,
    mine: sql`${live} and (coalesce(a.assignee_membership_id, t.started_by_membership_id) = m.id or r.assigned_membership_id = m.id)`,
    overdue: OVERDUE,
    active: sql`t.terminal_at is null`,
    done: sql`t.terminal_at is not null`,
    all: sql`true`,
  }[view];
}

function narrowed({ q, agentId, kind, risk, owner }: Narrowing): Sql[] {
  const owned = (who: string): Sql =>
    ({ me: OWN, nobody: sql`a.assignee_membership_id is null` })[who] ??
    sql`a.assignee_membership_id = ${who}`;
  const conditions = [
    q && matchesSearch("t", q),
    agentId && sql`t.agent_id = ${agentId}`,
    kind && sql`${mayNeedSomeone("t")} and item.kind = ${kind}`,
    risk && sql`r.risk = ${risk}`,
    owner && owned(owner),
  ];
  return conditions.flatMap((condition) => condition || []);
}

/** The FROM and WHERE of every inbox query. The reader's grants are part of it, so they apply before any paging. */
export function fromInbox(
  actor: MemberActor,
  view: View,
  narrowing: Narrowing = {},
  { counting = false } = {},
): Sql {
  // Planning the item takes longer than a count that has no use for it.
  const plain = counting && !narrowing.kind && view !== "needs-you" && view !== "snoozed";
  return sql`
    from tasks t join memberships m on m.id = ${actor.membershipId}
    left join task_assignments a on a.task_id = t.id
    left join decision_requests r on ${LIVE_REQUEST}
    left join inbox_snoozes z on z.task_id = t.id and z.membership_id = m.id
    ${plain ? sql`` : sql`left join lateral (${item(actor)}) item on true`}
    where ${sql.join([allowed(actor, "read", { task: "t" }), inView(view), ...narrowed(narrowing)], sql` and `)}`;
}
