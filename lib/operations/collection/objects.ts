import { setImmediate as breathe, setTimeout as sleep } from "node:timers/promises";
import { transaction } from "@/lib/platform/db";
import { newestObject, nextCheckInMs, register, SHORT_GRACE_MS } from "@/lib/platform/objects/register.sql";
import { beginRemovals, finishRemoval } from "@/lib/platform/objects/removal";
import { objectStore } from "@/lib/platform/objects/store";
import { IS_REFERENCED, mayRemoveObjects } from "../referenced-objects";
import { ownsObjects } from "../store/owner-record";

const BLOCKED_RETRY_MS = 5000;
const PAGE = 1000;
const DIGEST = /^[0-9a-f]{64}$/;
const DRAFT = /^[0-9a-f]{64}\..+\.tmp$/;
const DRAFT_MS = 3_600_000;

/** Removes the objects that are due and that nothing names. Returns how long until more can be due, if any can. */
export async function collectObjects(organizationId: string, stop?: AbortSignal): Promise<number | null> {
  for (; ; await breathe()) {
    stop?.throwIfAborted();
    const waitMs = await nextCheckInMs(organizationId);
    if (waitMs === null || waitMs > 0) return waitMs;
    if (!(await ownsObjects())) return BLOCKED_RETRY_MS;
    const removals = await transaction(async (tx) =>
      (await mayRemoveObjects(tx)) ? beginRemovals(tx, organizationId, IS_REFERENCED) : null,
    );
    if (!removals) return BLOCKED_RETRY_MS;
    const outcomes = await Promise.allSettled(removals.map((one) => finishRemoval(organizationId, one)));
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  }
}

/** For a command that has redacted something, and may have no worker behind it. Returns why not, if it cannot. */
export async function collectObjectsNow(organizationId: string): Promise<string | null> {
  const longestMs = SHORT_GRACE_MS + 50;
  if (((await nextCheckInMs(organizationId)) ?? Infinity) > longestMs) return null;
  // Run in another directory, or without the servers' settings, it would record files as removed that are still there.
  const store = objectStore();
  const newest = await newestObject(organizationId);
  if (newest && !(await store.read(organizationId, newest)))
    return `The files are not in ${store.place}: check --data-dir and the settings of the object store.`;
  if (!(await ownsObjects())) return `The files in ${store.place} belong to another copy of this store.`;
  await sleep(longestMs);
  const held = (await collectObjects(organizationId)) === BLOCKED_RETRY_MS;
  return held ? "The object store is busy, perhaps with a backup." : null;
}

/**
 * Looks through the organization's folder for what the register cannot know: the drafts of interrupted writes, and
 * objects from before it began. A later object that it lacks was written by another store, and is left alone.
 */
export async function collectUnregisteredObjects(
  organizationId: string,
  registerBegan: Date,
  stop?: AbortSignal,
): Promise<void> {
  if (!(await ownsObjects())) return;
  const found: string[] = [];
  const check = async (): Promise<void> => {
    await register(organizationId, found.splice(0));
    await collectObjects(organizationId, stop);
  };
  let seen = 0;
  for await (const { name, writtenAt } of objectStore().list(organizationId)) {
    if (DIGEST.test(name) && writtenAt < registerBegan) found.push(name);
    if (DRAFT.test(name) && writtenAt.getTime() < Date.now() - DRAFT_MS)
      await objectStore().remove(organizationId, name);
    if (++seen % PAGE === 0) await check();
  }
  await check();
}
