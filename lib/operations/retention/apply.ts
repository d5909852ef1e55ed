import { requireAdministrator } from "@/lib/access";
import { eraseOldCalls } from "@/lib/calls";
import { type Actor, systemActor } from "@/lib/platform/actor";
import { sql, transaction } from "@/lib/platform/db";
import type { Loop } from "@/lib/platform/worker";
import { readableTasks } from "@/lib/tasks";
import { cutoff, isExpired, RETENTION } from "./policy";
import { redactEverywhere } from "./redact-task";

/** Of one transaction. A task with more events than this is a batch by itself. */
const BATCH = { tasks: 200, events: 20_000 };
const IDLE_INTERVAL_MS = 15 * 60_000;

/** Redacts the oldest few tasks and calls that are due, and returns how many. */
export async function redactExpired(actor: Actor): Promise<number> {
  requireAdministrator(actor);
  const { organizationId } = actor;
  return transaction(async (tx) => {
    // Locked, so that nothing is removed under a setting that has been taken back.
    const [policy] = await tx.query(sql<{ days: number }>`
      select days from retention_policies where id = ${organizationId} for no key update`);
    if (!policy) return 0;
    const expired = isExpired(organizationId, policy.days);
    const locked = await tx.query(sql<{ id: string }>`
      select id from (
        select id, sum(event_count) over (order by terminal_at, id) - event_count as before from (
          select id, terminal_at, event_count from tasks t where ${expired}
          order by terminal_at, id limit ${BATCH.tasks} for no key update skip locked) oldest) counted
      where before < ${BATCH.events}`);
    const ids = locked.map(({ id }) => id);
    const tasks = await readableTasks(tx, actor, sql`t.id = any(${ids}::uuid[]) and ${expired}`);
    if (tasks.length > 0) await redactEverywhere(tx, actor, tasks, policy.days);
    return tasks.length + (await eraseOldCalls(tx, actor, cutoff(policy.days), policy.days));
  });
}

/** One batch in each run, so that other work gets its turn. A batch is right whoever holds the lease. */
export const retentionLoop: Loop<{ id: string }> = {
  queue: RETENTION,
  atOnce: 1,
  async run({ id }) {
    const redacted = await redactExpired(systemActor(id));
    return { againInMs: redacted > 0 ? 20 : IDLE_INTERVAL_MS, progressed: true };
  },
};
