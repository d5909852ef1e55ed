import { watchStore } from "@/lib/operations/store/watch";

/** Waits for `stopAsked`, or until the store is no longer this process's to work on, which it says and fails for. */
export async function untilOutdated(stopAsked: Promise<void>): Promise<void> {
  const watching = new AbortController();
  const reason = await Promise.race([stopAsked, watchStore(watching.signal)]);
  watching.abort();
  if (!reason) return;
  console.error(reason);
  process.exitCode = 1;
}
