import type { ChangeKind, FreshnessFeed } from "@/lib/operations/freshness-feed";
import { refreshScheduler } from "@/lib/platform/refresh-scheduler";

/** Keeps proxies from closing a quiet stream, and bounds how long one outlives its sign-in. */
const PING_MS = 20_000;

/**
 * Asks `stillAllowed` before everything that it writes, and ends on anything but yes. It listens from the
 * first read on: Next.js drops the answer to a HEAD, or to a tab that has left, without canceling it.
 */
export function tokenStream(
  watcher: FreshnessFeed,
  stillAllowed: () => Promise<boolean>,
): ReadableStream<Uint8Array> {
  let stop: (() => void) | undefined;
  let ping: NodeJS.Timeout | undefined;
  // Only the newest token matters, so a reader that falls behind costs no memory.
  let unsent: string | null = null;
  let wake = (): void => {};
  const offer = (text: string): void => {
    unsent = text;
    wake();
  };
  let newest: string | null = null;
  const turn = (): void => offer(`retry: 1000\nevent: freshness\ndata: ${newest}\n\n`);
  const hear = (token: string, cause: ChangeKind): void => {
    const isFirst = newest === null;
    newest = token;
    if (isFirst) turn();
    else refreshScheduler.ask(cause, turn);
  };
  const cancel = (): void => {
    stop?.();
    refreshScheduler.withdraw(turn);
    clearInterval(ping);
  };
  return new ReadableStream(
    {
      async pull(stream) {
        stop ??= watcher(hear);
        ping ??= setInterval(() => offer(unsent ?? ": ping\n\n"), PING_MS);
        while (unsent === null) await new Promise<void>((resolve) => (wake = resolve));
        const text = unsent;
        unsent = null;
        if (await stillAllowed().catch(() => false)) return stream.enqueue(Buffer.from(text));
        cancel();
        stream.close();
      },
      cancel,
    },
    { highWaterMark: 0 },
  );
}
