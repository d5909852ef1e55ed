import type { FreshnessFeed } from "@/lib/operations/freshness-feed";
import { TaskbayError } from "@/lib/platform/errors";
import { LIMITS } from "@/lib/platform/limits";

/** By user, so that more tokens give no more streams. */
const openStreams = new Map<string, Set<unknown>>();

/** Refuses a person who has too many streams in this process, and counts the new one for as long as it listens. */
export function withStreamLimit(userId: string, watcher: FreshnessFeed): FreshnessFeed {
  if ((openStreams.get(userId)?.size ?? 0) >= LIMITS.streamsPerPerson) {
    throw new TaskbayError(
      "rate_limited",
      `You have ${LIMITS.streamsPerPerson} event streams open, which is the limit. Close one first.`,
    );
  }
  return (onToken) => {
    const stop = watcher(onToken);
    const theirs = openStreams.get(userId) ?? new Set();
    openStreams.set(userId, theirs.add(stop));
    return () => {
      stop();
      if (theirs.delete(stop) && theirs.size === 0) openStreams.delete(userId);
    };
  };
}
