import { coalesce } from "@/lib/platform/coalesce";
import { transaction } from "@/lib/platform/db";
import { within } from "@/lib/platform/deadline";
import { newId } from "@/lib/platform/ids";
import { leaseLost } from "@/lib/platform/leases";
import { MiB } from "@/lib/platform/limits";
import { outageOf, outlast } from "@/lib/platform/outage";
import { runtime } from "@/lib/platform/runtime";
import { currentTrace } from "@/lib/platform/trace";
import { append, type Appended } from "./append";
import type { Observation } from "./entry";

const SPACING_MS = 10;
const BATCH = { events: 2000, size: 8 * MiB };
/** However many streams there are, they stop reading ahead once this much waits. */
const BACKLOG = { events: 3 * BATCH.events, size: 4 * BATCH.size };

interface Waiting {
  observation: Observation;
  size: number;
  resolve(appended: Appended): void;
  reject(error: unknown): void;
}

const queue: Waiting[] = [];
let queuedSize = 0;

export const isBehind = (): boolean => queue.length >= BACKLOG.events || queuedSize >= BACKLOG.size;

function take(count: number): Waiting[] {
  const taken = queue.splice(0, count);
  for (const { size } of taken) queuedSize -= size;
  return taken;
}

const writer = coalesce("ingestion", SPACING_MS, async () => {
  let size = 0;
  const overflow = queue.findIndex(
    (waiting, at) => at > 0 && (at === BATCH.events || (size += waiting.size) > BATCH.size),
  );
  const batch = take(overflow === -1 ? queue.length : overflow);
  if (queue.length > 0) writer.request();
  if (batch.length === 0) return;
  // What waits behind a lost event must not commit without it.
  await commit(batch).catch((outage: unknown) => {
    for (const { reject } of [...batch, ...take(queue.length)]) reject(outage);
  });
});

/**
 * Group commit: appends the observation in one transaction with whatever else is waiting, in order of
 * arrival, and resolves once that is durable. Callers provide backpressure by limiting how many they await.
 */
export function ingest(observation: Observation, size = 0): Promise<Appended> {
  // With a key, a batch whose commit went unheard can be appended again.
  const keyed = { ...observation, key: observation.key ?? newId(), traceId: currentTrace()?.traceId };
  return new Promise((resolve, reject) => {
    queue.push({ observation: keyed, size, resolve, reject });
    queuedSize += size;
    writer.request();
  });
}

/** Streams wait out an outage for as long as their leases last. A longer one is thrown. */
async function commit(batch: Waiting[]): Promise<void> {
  const observations = batch.map(({ observation }) => observation);
  try {
    const results = await within(runtime().config.leaseMs, undefined, (limit) =>
      outlast(() => transaction((tx) => append(tx, observations)), limit),
    );
    batch.forEach(({ resolve, reject }, at) => (results[at] ? resolve(results[at]) : reject(leaseLost())));
  } catch (error) {
    if (outageOf(error)) throw error;
    if (batch.length === 1) return batch[0]?.reject(error);
    // Halving finds the one bad event in a few tries, and keeps its neighbours and their order.
    const half = Math.ceil(batch.length / 2);
    await commit(batch.slice(0, half));
    await commit(batch.slice(half));
  }
}
