import { allowed, memberMay } from "@/lib/access";
import { awaitsDecision, LIVE_REQUEST, needsOf } from "@/lib/approvals";
import { isAway, availableOwner } from "@/lib/ownership";
import type { MemberActor } from "@/lib/platform/actor";
import { type Sql, sql } from "@/lib/platform/db";
import { type Kind, ITEM_KINDS, type View, type ViewFilter } from "./schemas";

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

function reason(actor: MemberActor): Sql {
  // What needs a member is the same whichever of their tokens asks.
  const mayOperate = allowed({ ...actor, token: null }, "operate", { task: "t" });
  return sql`case
    when need.kind = 'approval' then case
      when r.status = 'changes_requested' and r.requester_membership_id = m.id then 'requester'
      when not ${awaitsDecision()} then case when ${actor.role === "admin" ? isStuck() : sql`false`} then 'stuck' end
      when r.assigned_membership_id = m.id then 'delegated'
      when ${ESCALATED} then 'escalated'
      else 'reviewer' end
    when not ${mayOperate} then null
    when ${ESCALATED} then 'escalated'
    when ${OWN} then case when a.claimed_at is null then 'assigned' else 'owner' end
    when need.sender_id = m.id then 'sender'
    when a.assignee_membership_id is null then
      case when t.started_by_membership_id = m.id then 'starter' else 'unowned' end
    when ${availableOwner("t")} is null then 'owner_absent' end`;
}

/**
 * Of all that a task waits for, the most pressing that needs the reader, or else the most pressing. Without the
 * OFFSET, the reason would be planned and worked out twice.
 */
function item(actor: MemberActor): Sql {
  return sql`
    select *, max(since) over () as newest_since from (
      select need.*, ${reason(actor)} as reason from (
        select 'approval' as kind, created_at as since, null::uuid as command_id, null::uuid as sender_id
        from decision_revisions where request_id = r.id and number = r.current_revision
        union all select * from ${needsOf("t")} operators
        union all select 'overdue', a.due_at, null, null where ${OVERDUE}) need offset 0) needs
    order by reason is null, array_position(${ITEM_KINDS}::text[], kind), since limit 1`;
}

/** A snooze holds until its time or a deadline comes near, or until the task brings something new. */
const WAKES_AT = sql`least(z.until, ${DEADLINE} - ${WAKE_LEAD_MS}::float8 * interval '1 millisecond')`;
const LATEST_NEWS = sql`greatest(item.newest_since,
  (select max(created_at) from task_assignment_events where task_id = t.id and kind in ('assigned', 'released', 'escalated')),
  (select max(created_at) from decisions where request_id = r.id and outcome = 'delegate'))`;
const SNOOZED = sql`case when z.until is null or item.reason is null then false
  else ${WAKES_AT} > now() and z.snoozed_at >= ${LATEST_NEWS} end`;
export const SNOOZED_UNTIL = sql`case when ${SNOOZED} then ${WAKES_AT} end`;

const HAS_DELIVERY_PROBLEM = sql`t.id in (
  select task_id from task_commands where status in ('failed', 'uncertain') and resolution is null)`;

/** These only spare the database from working out an item for a task that cannot have one, or none of this kind. */
export const MAY_WAIT = sql`(t.waits_for is not null or ${OVERDUE} or ${HAS_DELIVERY_PROBLEM})`;
function mayBe(kind: Kind): Sql {
  if (kind === "failed" || kind === "uncertain") return HAS_DELIVERY_PROBLEM;
  if (kind === "approval" || kind === "held") return sql`t.waits_for in ('approval', 'held')`;
  return kind === "overdue" ? OVERDUE : sql`t.waits_for = ${kind}`;
}

/** What puts a task in each view. `roughly` needs no item, and lets through all that `exactly` does. */
export const IN_VIEW: Record<View, { roughly: Sql; exactly?: Sql }> = {
  "needs-you": { roughly: MAY_WAIT, exactly: sql`item.reason is not null and not ${SNOOZED}` },
  snoozed: { roughly: sql`z.until > now()`, exactly: SNOOZED },
  mine: {
    roughly: sql`(coalesce(a.assignee_membership_id, t.started_by_membership_id) = m.id or r.assigned_membership_id = m.id)`,
  },
  overdue: { roughly: OVERDUE },
  active: { roughly: sql`t.terminal_at is null` },
  done: { roughly: sql`t.terminal_at is not null` },
  all: { roughly: sql`true` },
};

/** Every time that `item.since` can be, and null, for the price of a join. */
export const POSSIBLE_SINCE = sql`
  left join task_commands c on c.task_id = t.id and c.status in ('failed', 'uncertain') and c.resolution is null,
  lateral (values (t.waiting_since), (c.updated_at), (case when ${OVERDUE} then a.due_at end),
    (case when r.id is not null then (
      select created_at from decision_revisions where request_id = r.id and number = r.current_revision) end)
  ) possible (since)`;

/**
 * The FROM and WHERE of every inbox query, over some `tasks`, which answer for the search and the agent. The reader's
 * grants are part of it, so they apply before any paging. An item takes long to plan and to work out, so `roughly`
 * leaves it out with all that depends on it, and `exactly` has it only where the filter does.
 */
export function fromInbox(
  actor: MemberActor,
  tasks: Sql,
  { view, kind, risk, owner }: ViewFilter,
  how: "roughly" | "exactly" | "with items",
  joins: Sql = sql``,
): Sql {
  const owned = (who: string): Sql =>
    ({ me: OWN, nobody: sql`a.assignee_membership_id is null` })[who] ??
    sql`a.assignee_membership_id = ${who}`;
  const { roughly, exactly } = IN_VIEW[view];
  const ofItem = how === "roughly" ? [] : [exactly, kind && sql`item.kind = ${kind}`].filter(Boolean);
  const conditions = [
    allowed(actor, "read", { task: "t" }),
    roughly,
    kind && mayBe(kind),
    risk && sql`r.risk = ${risk}`,
    owner && owned(owner),
    ...ofItem,
  ];
  return sql`
    from ${tasks} t join memberships m on m.id = ${actor.membershipId}
    left join lateral (select * from task_assignments where task_id = t.id offset 0) a on true
    left join lateral (select * from decision_requests r where ${LIVE_REQUEST} offset 0) r on true
    left join inbox_snoozes z on z.task_id = t.id and z.membership_id = ${actor.membershipId}
    ${how === "with items" || ofItem.length > 0 ? sql`left join lateral (${item(actor)}) item on true` : sql``} ${joins}
    where ${sql.join(conditions.filter(Boolean), sql` and `)}`;
}
