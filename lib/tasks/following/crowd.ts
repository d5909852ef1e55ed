import { db, sql } from "@/lib/platform/db";
import { runtime } from "@/lib/platform/runtime";
import type { Scope } from "./cursors";
import { secondsPerPoll } from "./pace";

/**
 * A sweep finds news of a task that waits for an answer, so polling it only makes up for what a sweep misses. An
 * organization's such tasks share a part of one agent's budget, and waiting costs the same however many wait.
 */

const SHARE = 1 / 8;
const RECOUNT_MS = 60_000;

type Swept = Scope & { count: number };

const counts = new WeakMap<object, { countedAt: number; rows: Promise<Swept[]> }>();

function countSwept(): Promise<Swept[]> {
  const { database } = runtime();
  const known = counts.get(database);
  if (known && performance.now() < known.countedAt + RECOUNT_MS) return known.rows;
  const rows = db().query(sql<Swept>`
    select organization_id, agent_id, tenant, count(*) from tasks t join sync_cursors c using (organization_id, agent_id, tenant)
    where t.terminal_at is null and t.condition is null and t.state = 'TASK_STATE_INPUT_REQUIRED'
      and c.resource_key = '' and c.status in ('pending', 'syncing') and c.last_error is null
    group by organization_id, agent_id, tenant`);
  counts.set(database, { countedAt: performance.now(), rows });
  rows.catch(() => counts.delete(database));
  return rows;
}

/** How long it takes to poll the whole crowd that this waiting task is in. 0 if no sweep looks after it. */
export async function crowdMs({ organizationId, agentId, tenant }: Scope): Promise<number> {
  const crowd = (await countSwept()).filter((swept) => swept.organizationId === organizationId);
  if (!crowd.some((swept) => swept.agentId === agentId && swept.tenant === tenant)) return 0;
  const size = crowd.reduce((sum, { count }) => sum + count, 0);
  return (1000 * secondsPerPoll("waiting") * size) / SHARE;
}

/** For a sweep that has failed: the tasks that counted on it are polled, once every worker has counted anew. */
export async function leaveCrowd({ organizationId, agentId, tenant }: Scope): Promise<void> {
  await db().query(sql`
    update task_subscriptions set available_at = now() + ${2 * RECOUNT_MS}::int * interval '1 millisecond'
    where id in (
      select s.id from tasks t join task_subscriptions s on s.task_id = t.id
      where (t.organization_id, t.agent_id, t.tenant) = (${organizationId}, ${agentId}, ${tenant})
        and t.terminal_at is null and s.turn_at is null and s.available_at > now() + interval '5 minutes'
      for no key update of s skip locked)`);
}
