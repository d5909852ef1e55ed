import { db, sql, transaction } from "@/lib/platform/db";
import { leaseLost } from "@/lib/platform/leases";
import { outageOf, pauseAfterOutage } from "@/lib/platform/outage";
import { append, type Appended } from "./append";
import type { IncomingEntry } from "./entry";

/** The events of a task that someone has locked wait here, in order, while group commit goes on for all others. */

export interface QueuedEvent {
  observation: IncomingEntry;
  size: number;
  /** Of a stream, which cannot be asked again: its events are kept until this aborts. */
  keepUntil?: AbortSignal;
  resolve(appended: Appended): void;
  reject(error: unknown): void;
}

const byTask = new Map<string, QueuedEvent[]>();

export function resolveAll(batch: QueuedEvent[], results: (Appended | null)[]): void {
  batch.forEach(({ resolve, reject }, at) => (results[at] ? resolve(results[at]) : reject(leaseLost())));
}

/** If no task's own row is locked, some other row is, which any of them may need. Each then waits by itself. */
export async function lockedAmong(blocked: QueuedEvent[]): Promise<Set<string>> {
  const all = new Set(blocked.map(({ observation }) => observation.task.id));
  const unlocked = sql<{ id: string }>`
    select id from tasks where id = any(${[...all]}::uuid[]) for no key update skip locked`;
  const free = await db()
    .query(unlocked)
    .catch(() => []);
  if (free.length < all.size) for (const { id } of free) all.delete(id);
  return all;
}

/** Takes the event if earlier ones of its task wait here. */
export function tryQueueBehindLockedTask(waiting: QueuedEvent): boolean {
  return !!byTask.get(waiting.observation.task.id)?.push(waiting);
}

/** Commits the event once its task is free, and then gives those that came after it to `handBack`. */
export function setAside(waiting: QueuedEvent, handBack: (later: QueuedEvent) => void): void {
  if (tryQueueBehindLockedTask(waiting)) return;
  const taskId = waiting.observation.task.id;
  byTask.set(taskId, [waiting]);
  void commitFirst(taskId).then(() => {
    const rest = byTask.get(taskId) ?? [];
    byTask.delete(taskId);
    for (const later of rest) handBack(later);
  });
}

async function commitFirst(taskId: string): Promise<void> {
  for (let first; (first = byTask.get(taskId)?.[0]); await pauseAfterOutage()) {
    const { observation } = first;
    try {
      resolveAll([first], await transaction((tx) => append(tx, [observation])));
    } catch (error) {
      if (outageOf(error)) {
        byTask.set(taskId, rejectRepeatable(byTask.get(taskId) ?? [], error));
        continue;
      }
      first.reject(error);
    }
    return void byTask.get(taskId)?.shift();
  }
}

/** Rejects the events that will come again, which are polls and pushes. Returns the rest, to be tried once more. */
export function rejectRepeatable(all: QueuedEvent[], error: unknown): QueuedEvent[] {
  const isKept = ({ keepUntil }: QueuedEvent): boolean => keepUntil?.aborted === false;
  for (const waiting of all) if (!isKept(waiting)) waiting.reject(error);
  return all.filter(isKept);
}
