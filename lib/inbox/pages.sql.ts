import type { MemberActor } from "@/lib/platform/actor";
import { prepared, type Sql, sql } from "@/lib/platform/db";
import { type HistoryQuery, isSelected, openOrTroubledTasks, openTasks, taskWithId } from "@/lib/tasks";
import { DEADLINE, fromInbox, POSSIBLE_SINCE, SNOOZED_UNTIL } from "./items.sql";
import type { View, ViewFilter } from "./schemas";

/** Which tasks a page holds. Items are worked out for little more than those, however many tasks wait. */

/** Two times and then the task's ID order a view. */
export type SortKey = [string, string, string];

export const NEVER = sql`'9999-01-01Z'::timestamptz`;

/** The other views go newest first. */
export const byUrgency = (view: View): boolean => view !== "active" && view !== "done" && view !== "all";

/**
 * A statement with items takes ten times as long to plan as to run, so its plan is kept. Not with a filter, since
 * every connection would then keep hundreds.
 */
export function preparedUnlessFiltered<T>({ view, ...narrowing }: ViewFilter, statement: Sql<T>): Sql<T> {
  return Object.values(narrowing).some(Boolean) ? statement : prepared(statement);
}

/** PostgreSQL goes on planning a prepared statement anew while a small value makes that plan look cheaper. */
const hiddenFromPlanner = (value: Sql): Sql => sql`(select ${value})`;

const COLUMNS = sql`
  t.id as task_id, t.title, t.agent_id, t.state, t.condition, t.updated_at, t.projection_version,
  r.id as approval_id, r.risk, item.kind, item.reason, item.since, item.command_id,
  a.assignee_membership_id as owner_id, a.due_at, ${DEADLINE} as deadline, ${SNOOZED_UNTIL} as snoozed_until`;

export function itemsWithIds(actor: MemberActor, ids: string[], first: Sql): Sql {
  const tasks = sql`(select t.* from unnest(${hiddenFromPlanner(sql`${ids}::uuid[]`)}) named (id), lateral ${taskWithId("named.id")} t)`;
  return sql`
    select ${COLUMNS}, ${first} as first, ${NEVER} as second ${fromInbox(actor, tasks, { view: "all" }, "with items")}`;
}

/** For a view or a filter that only live tasks pass. */
function candidates(actor: MemberActor, { view, q, agentId }: ViewFilter): Sql {
  const among = { actor, q, agentId };
  if (view !== "snoozed") return view === "active" ? openTasks(among) : openOrTroubledTasks(among);
  return sql`(
    select t.* from inbox_snoozes asleep, lateral ${taskWithId("asleep.task_id")} t
    where asleep.membership_id = ${actor.membershipId} and asleep.until > now() and ${isSelected(among)})`;
}

/**
 * Since when a task waits depends on its item. So each task is sorted into every place that it could have, and the
 * places are then tried in order, until enough have proved to be their task's own. Only `mine` has tasks with no item.
 */
export function mostUrgent(
  actor: MemberActor,
  filter: ViewFilter,
  last: SortKey | undefined,
  limit: number,
): Sql {
  const places = sql`
    select distinct on (first, second, id) * from (
      select coalesce(${DEADLINE}, ${NEVER}) as first, coalesce(possible.since, ${NEVER}) as second, t.id
      ${fromInbox(actor, candidates(actor, filter), filter, "roughly", POSSIBLE_SINCE)}
        and (possible.since is not null or t.waiting_since is null or ${sql.lit(filter.view === "mine")})) possible
    where ${last ? sql`(first, second, id) > (${last[0]}, ${last[1]}, ${last[2]})` : sql`true`}
    order by first, second, id`;
  return sql`
    select own.*, place.first, place.second from (${places}) place, lateral (
      select ${COLUMNS} ${fromInbox(actor, taskWithId("place.id"), filter, "with items")}
        and coalesce(item.since, ${NEVER}) = place.second offset 0) own
    order by place.first, place.second, place.id limit ${hiddenFromPlanner(sql`${limit}::int`)}`;
}

/** For the views that go by urgency. */
export function countUrgent(actor: MemberActor, filter: ViewFilter, limit: number): Sql<{ count: number }> {
  const items = fromInbox(actor, candidates(actor, filter), filter, "exactly");
  return preparedUnlessFiltered(
    filter,
    sql`select count(*) from (select ${items} limit ${sql.lit(limit)}) items`,
  );
}

const ownedBy = (membershipId: string): Sql => sql`(
  select t.* from task_assignments owned, lateral ${taskWithId("owned.task_id")} t
  where owned.assignee_membership_id = ${membershipId})`;

/** For the other views. */
export function historyOf(actor: MemberActor, filter: ViewFilter): HistoryQuery {
  const { view, q, agentId, kind, risk, owner } = filter;
  const ownerId = owner === "me" ? actor.membershipId : owner !== "nobody" && owner;
  return {
    actor,
    q,
    agentId,
    from: (tasks) => fromInbox(actor, tasks, filter, "exactly"),
    ended: view === "done",
    only: view === "active" || kind || risk ? candidates(actor, filter) : undefined,
    indexed: ownerId ? ownedBy(ownerId) : undefined,
  };
}
