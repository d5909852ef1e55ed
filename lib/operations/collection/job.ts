import { EXPIRED_ACCESS_ROWS } from "@/lib/access";
import { EXPIRED_MCP_SESSIONS } from "@/lib/gateways/mcp/sessions";
import { COLLECTION_QUEUE, deleteObsoleteRows, OBSOLETE_OUTBOX_MESSAGES } from "@/lib/platform/collection";
import { db, sql } from "@/lib/platform/db";
import type { Loop } from "@/lib/platform/worker";
import { SPENT_FOLLOWING } from "@/lib/tasks";
import { collectObjects, collectUnregisteredObjects } from "./objects";

const EVERY_MS = 5 * 60_000;
const LIST_EVERY_MS = 24 * 3_600_000;
/** Keeps objects that fall due one after another from costing a run each. */
const SOONEST_MS = 1000;

/** Of all organizations, since some of these rows belong to none. */
export async function collectRows(stop?: AbortSignal): Promise<void> {
  for (const spent of [
    ...EXPIRED_ACCESS_ROWS,
    EXPIRED_MCP_SESSIONS,
    ...SPENT_FOLLOWING,
    ...OBSOLETE_OUTBOX_MESSAGES,
  ])
    await deleteObsoleteRows(spent, stop);
}

/** Does the work unless the job's column says that it was done within this time. */
async function atMostEvery(ms: number, id: string, column: string, work: () => Promise<void>): Promise<void> {
  const last = sql.ref(column);
  const recent = await db().query(sql`
    select from collection_jobs where id = ${id} and ${last} > now() - ${ms}::int * interval '1 millisecond'`);
  if (recent.length > 0) return;
  await work();
  await db().query(sql`update collection_jobs set ${last} = now() where id = ${id}`);
}

/** Each step is right whoever holds the lease, which only keeps workers from doing the same work. */
export const collectionLoop: Loop<{ id: string; createdAt: Date }> = {
  queue: COLLECTION_QUEUE,
  atOnce: 2,
  async run({ id, createdAt }, { signal }) {
    // In this order, so that a store that is down, or cannot be listed, holds up as little as possible.
    await atMostEvery(EVERY_MS, id, "swept_at", () => collectRows(signal));
    const waitMs = (await collectObjects(id, signal)) ?? EVERY_MS;
    await atMostEvery(LIST_EVERY_MS, id, "listed_at", () =>
      collectUnregisteredObjects(id, createdAt, signal),
    );
    return { againInMs: Math.min(EVERY_MS, Math.max(SOONEST_MS, waitMs)), progressed: true };
  },
};
