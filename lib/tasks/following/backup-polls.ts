import { db, sql } from "@/lib/platform/db";
import { runtime } from "@/lib/platform/runtime";
import type { AgentTenant } from "./cursors";
import { secondsPerPoll } from "./poll-budget";

/**
 * Sweeps find most changes to tasks that wait for an answer, so polling those is only a backup. All of them in an
 * organization share one small rate of polls: the more there are, the less often each is polled.
 */

const SHARE_OF_BUDGET = 1 / 8;
const RECOUNT_MS = 60_000;

type WaitingCount = AgentTenant & { count: number };

const counts = new WeakMap<object, { countedAt: number; rows: Promise<WaitingCount[]> }>();

function countWaitingTasks(): Promise<WaitingCount[]> {
  const { database } = runtime();
  const known = counts.get(database);
  if (known && performance.now() < known.countedAt + RECOUNT_MS) return known.rows;
  const rows = db().query(sql<WaitingCount>`
    select organization_id, agent_id, tenant, count(*) from tasks t join sync_cursors c using (organization_id, agent_id, tenant)
    where t.terminal_at is null and t.condition is null and t.state = 'TASK_STATE_INPUT_REQUIRED'
      and c.resource_key = '' and c.status in ('pending', 'syncing') and c.last_error is null
    group by organization_id, agent_id, tenant`);
  counts.set(database, { countedAt: performance.now(), rows });
  rows.catch(() => counts.delete(database));
  return rows;
}

/** The time between two backup polls of a waiting task. 0 if no sweep covers it. */
export async function backupPollIntervalMs(task: AgentTenant): Promise<number> {
  const waiting = (await countWaitingTasks()).filter((swept) => swept.organizationId === task.organizationId);
  if (!waiting.some((swept) => swept.agentId === task.agentId && swept.tenant === task.tenant)) return 0;
  const size = waiting.reduce((sum, { count }) => sum + count, 0);
  return (1000 * secondsPerPoll("waiting") * size) / SHARE_OF_BUDGET;
}

/** For a sweep that has failed: its tasks are polled as usual again, once every worker has counted them anew. */
export async function resumeNormalPolling({ organizationId, agentId, tenant }: AgentTenant): Promise<void> {
  await db().query(sql`
    update task_subscriptions set available_at = now() + ${2 * RECOUNT_MS}::int * interval '1 millisecond'
    where id in (
      select s.id from tasks t join task_subscriptions s on s.task_id = t.id
      where (t.organization_id, t.agent_id, t.tenant) = (${organizationId}, ${agentId}, ${tenant})
        and t.terminal_at is null and s.turn_at is null and s.available_at > now() + interval '5 minutes'
      for no key update of s skip locked)`);
}
