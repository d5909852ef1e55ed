import { coalesce } from "@/lib/platform/coalesce";
import { tryTransaction } from "@/lib/platform/db";
import { withTimeout } from "@/lib/platform/deadline";
import { newId } from "@/lib/platform/ids";
import { MiB } from "@/lib/platform/limits";
import { isLockTimeout, outageOf, retryDuringOutage } from "@/lib/platform/outage";
import { runtime } from "@/lib/platform/runtime";
import { currentTrace } from "@/lib/platform/trace";
import { append, type Appended } from "./append";
import type { IncomingEntry } from "./entry";
import {
  resolveAll,
  tryQueueBehindLockedTask,
  lockedAmong,
  rejectRepeatable,
  setAside,
  type QueuedEvent,
} from "./locked-tasks";

const SPACING_MS = 10;
const BATCH = { events: 2000, tasks: 500, size: 8 * MiB };
/** Below so many events, a second transaction costs more than it saves. */
const SPLIT_FROM_EVENTS = 400;
/** However many streams there are, they stop reading ahead once this much waits. */
const BACKLOG = { events: 2 * BATCH.events, size: 4 * BATCH.size };

/** How many events all paused streams may queue in one round of turns, and the least that each may. */
const TURNS = { round: 4 * BACKLOG.events, least: 10 };

const queue: QueuedEvent[] = [];
let queuedSize = 0;

const pausedReaders: (() => void)[] = [];

export const isBacklogFull = (): boolean => queue.length >= BACKLOG.events || queuedSize >= BACKLOG.size;

/**
 * Lets a stream read at once, or in its turn while the writer is behind. `read` is told how many events it may queue
 * before it asks again: many, so that a batch holds few tasks, but not so many that the line takes long.
 */
export function whenBacklogHasRoom<T>(read: (events: number) => Promise<T>): Promise<T> {
  const takeTurn = (): Promise<T> => read(Math.max(TURNS.least, TURNS.round / (pausedReaders.length + 1)));
  if (!isBacklogFull() && pausedReaders.length === 0) return takeTurn();
  writer.request();
  return new Promise((resolve) => pausedReaders.push(() => resolve(takeTurn())));
}

function take(count: number): QueuedEvent[] {
  const taken = queue.splice(0, count);
  for (const { size } of taken) queuedSize -= size;
  return taken;
}

function takeBatch(): QueuedEvent[] {
  const tasks = new Set<string>();
  let size = 0;
  const overflow = queue.findIndex((waiting, at) => {
    tasks.add(waiting.observation.task.id);
    size += waiting.size;
    return at > 0 && (at === BATCH.events || tasks.size > BATCH.tasks || size > BATCH.size);
  });
  return take(overflow === -1 ? queue.length : overflow);
}

const writer = coalesce("ingestion", SPACING_MS, async () => {
  const batch = takeBatch();
  while (pausedReaders.length > 0 && !isBacklogFull()) pausedReaders.shift()?.();
  if (queue.length > 0) writer.request();
  if (batch.length === 0) return;
  const shares = splitBatch(batch);
  const outcomes = await Promise.allSettled(shares.map(commit));
  const left = shares.flatMap((share, at) =>
    outcomes[at]?.status === "fulfilled" ? outcomes[at].value : share,
  );
  const outage = outcomes.find((outcome) => outcome.status === "rejected");
  // What waits behind a lost event must not commit without it.
  if (outage) rejectRepeatable([...left, ...take(queue.length)], outage.reason).forEach(enqueue);
  else if (left.length > 0) await requeue(left);
});

/**
 * Group commit: appends the observation in one transaction with whatever else is waiting, in order of
 * arrival, and resolves once that is durable. A caller that does not await each one reads by `whenBacklogHasRoom`.
 */
export function ingest(observation: IncomingEntry, size = 0, keepUntil?: AbortSignal): Promise<Appended> {
  // With a key, a batch whose commit went unheard can be appended again.
  const keyed = { traceId: currentTrace()?.traceId, ...observation, key: observation.key ?? newId() };
  return new Promise((resolve, reject) => {
    enqueue({ observation: keyed, size, keepUntil, resolve, reject });
  });
}

function enqueue(waiting: QueuedEvent): void {
  if (tryQueueBehindLockedTask(waiting)) return;
  queue.push(waiting);
  queuedSize += waiting.size;
  writer.request();
}

/** A large batch goes in two transactions, so that one is folded while the other is written. A task is in only one. */
function splitBatch(batch: QueuedEvent[]): QueuedEvent[][] {
  if (batch.length < SPLIT_FROM_EVENTS) return [batch];
  const shares: [QueuedEvent[], QueuedEvent[]] = [[], []];
  const byTask = new Map<string, QueuedEvent[]>();
  for (const waiting of batch) {
    const { id } = waiting.observation.task;
    const share = byTask.get(id) ?? shares[shares[0].length <= shares[1].length ? 0 : 1];
    byTask.set(id, share);
    share.push(waiting);
  }
  return shares.filter(({ length }) => length > 0);
}

/** Returns the events that a lock has kept from committing. An outage that lasts longer than a lease is thrown. */
async function commit(batch: QueuedEvent[]): Promise<QueuedEvent[]> {
  const observations = batch.map(({ observation }) => observation);
  const unlessLocked = (error: unknown): null | Promise<never> =>
    isLockTimeout(error) ? null : Promise.reject(error);
  try {
    const results = await withTimeout(runtime().config.leaseMs, undefined, (limit) =>
      retryDuringOutage(() => tryTransaction((tx) => append(tx, observations)).catch(unlessLocked), limit),
    );
    if (!results) return batch;
    resolveAll(batch, results);
    return [];
  } catch (error) {
    if (outageOf(error)) throw error;
    if (batch.length === 1) return (batch[0]?.reject(error), []);
    // Halving finds the one bad event in a few tries, and keeps its neighbours and their order.
    const half = Math.ceil(batch.length / 2);
    const blocked = await commit(batch.slice(0, half));
    return blocked.length > 0 ? [...blocked, ...batch.slice(half)] : commit(batch.slice(half));
  }
}

/** Puts the events back at the head of the queue, but for those of locked tasks. */
async function requeue(blocked: QueuedEvent[]): Promise<void> {
  const locked = await lockedAmong(blocked);
  const later = take(queue.length);
  for (const waiting of blocked)
    if (locked.has(waiting.observation.task.id)) setAside(waiting, enqueue);
    else enqueue(waiting);
  later.forEach(enqueue);
}
