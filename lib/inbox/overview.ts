import { allowed } from "@/lib/access";
import type { MemberActor } from "@/lib/platform/actor";
import { type Db, only, snapshot, type Sql, sql } from "@/lib/platform/db";
import { lastDays } from "@/lib/platform/time-zone";
import { openOrTroubledTasks } from "@/lib/tasks";
import { fromInbox, MAY_WAIT } from "./items.sql";
import { type Kind, ITEM_KINDS, type Outcomes, type Overview, type OverviewQuery } from "./schemas";

/** When each day began, oldest first. */
type Days = Date[];

/** Which of the days a time is in, counting from 0. */
const dayOf = (column: string, days: Days): Sql =>
  sql`width_bucket(${sql.ref(column)}, ${days.map((day) => day.toISOString())}::text[]::timestamptz[]) - 1`;

/** Of the tasks that the actor may read. */
export function getOverview(actor: MemberActor, { days: count, timeZone }: OverviewQuery): Promise<Overview> {
  const days = lastDays(count, timeZone, new Date());
  const starts = days.map(({ start }) => start);
  const live = openOrTroubledTasks({ actor });
  return snapshot(async (db) => {
    const kinds = await db.query(sql<{ kind: Kind; count: number }>`
      select item.kind, count(*) ${fromInbox(actor, live, { view: "all" }, "with items")} and ${MAY_WAIT} and item.kind <> 'overdue'
      group by item.kind order by array_position(${ITEM_KINDS}::text[], item.kind)`);
    const overdue = await db.query(
      sql<{ count: number }>`select count(*) ${fromInbox(actor, live, { view: "overdue" }, "exactly")}`,
    );
    return {
      waiting: kinds,
      overdue: only(overdue).count,
      days: days.map(({ date }) => date),
      decisions: await decisionsIn(db, actor, starts),
      agents: await outcomesIn(db, actor, starts),
    };
  });
}

/** A rule decides at once, and would hide how long people take. */
async function decisionsIn(db: Db, actor: MemberActor, days: Days): Promise<Overview["decisions"]> {
  const rows = await db.query(sql<{ day: number | null; count: number; medianSeconds: number | null }>`
    select day, count(*), percentile_cont(0.5) within group (order by seconds) as median_seconds from (
      select ${dayOf("r.closed_at", days)} as day, extract(epoch from r.closed_at - r.created_at)::float8 as seconds
      from decision_requests r join tasks t on t.id = r.task_id
      where r.organization_id = ${actor.organizationId} and r.closed_at >= ${days[0]}
        and r.status in ('approved', 'rejected', 'changes_requested') and r.policy_json->>'automatic' is null
        and ${allowed(actor, "read", { task: "t" })}) decided
    group by rollup (day)`);
  const of = (day: number | null): Omit<Overview["decisions"], "byDay"> => {
    const { count = 0, medianSeconds = null } = rows.find((row) => row.day === day) ?? {};
    return { count, medianSeconds };
  };
  return { ...of(null), byDay: days.map((_, day) => of(day)) };
}

async function outcomesIn(db: Db, actor: MemberActor, days: Days): Promise<Overview["agents"]> {
  const rows = await db.query(sql<Outcomes & { id: string; name: string; day: number }>`
    select a.id, a.display_name as name, ${dayOf("t.terminal_at", days)} as day,
      count(*) filter (where t.state = 'TASK_STATE_COMPLETED') as completed,
      count(*) filter (where t.state in ('TASK_STATE_FAILED', 'TASK_STATE_REJECTED')) as failed,
      count(*) filter (where t.state = 'TASK_STATE_CANCELED') as canceled
    from tasks t join agents a on a.id = t.agent_id
    where t.terminal_at >= ${days[0]} and ${allowed(actor, "read", { task: "t" })}
    group by a.id, day order by lower(a.display_name), a.id`);
  const agents = new Map<string, Overview["agents"][number]>();
  for (const { id, name, day, ...outcomes } of rows) {
    const agent = agents.get(id) ?? {
      id,
      name,
      byDay: days.map(() => ({ completed: 0, failed: 0, canceled: 0 })),
    };
    agents.set(id, agent);
    agent.byDay[day] = outcomes;
  }
  return [...agents.values()];
}
