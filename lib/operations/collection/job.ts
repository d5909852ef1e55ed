import { SPENT_ACCESS } from "@/lib/access";
import { COLLECTION, dropSpent, SPENT_MESSAGES } from "@/lib/platform/collection";
import { db, sql } from "@/lib/platform/db";
import type { Loop } from "@/lib/platform/worker";
import { SPENT_FOLLOWING } from "@/lib/tasks";
import { collectObjects, collectStrays } from "./objects";

const EVERY_MS = 5 * 60_000;
const LIST_EVERY_MS = 24 * 3_600_000;
/** Keeps objects that fall due one after another from costing a run each. */
const SOONEST_MS = 1000;

/** Of all organizations, since some of these rows belong to none. */
export async function collectRows(stop?: AbortSignal): Promise<void> {
  for (const spent of [...SPENT_ACCESS, ...SPENT_FOLLOWING, ...SPENT_MESSAGES]) await dropSpent(spent, stop);
}

/** Each step is right whoever holds the lease, which only keeps workers from doing the same work. */
export const collectionLoop: Loop<{
  id: string;
  createdAt: Date;
  listedAt: Date | null;
  sweptAt: Date | null;
}> = {
  queue: COLLECTION,
  atOnce: 2,
  async run({ id, createdAt, listedAt, sweptAt }, { signal }) {
    const every = async (ms: number, last: Date | null, column: string, work: () => Promise<void>) => {
      if (last && Date.now() - last.getTime() < ms) return;
      await work();
      await db().query(sql`update collection_jobs set ${sql.ref(column)} = now() where id = ${id}`);
    };
    await every(EVERY_MS - SOONEST_MS, sweptAt, "swept_at", () => collectRows(signal));
    await every(LIST_EVERY_MS, listedAt, "listed_at", () => collectStrays(id, createdAt, signal));
    const waitMs = (await collectObjects(id, signal)) ?? EVERY_MS;
    return { againInMs: Math.min(EVERY_MS, Math.max(SOONEST_MS, waitMs)), progressed: true };
  },
};
