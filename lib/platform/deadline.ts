import { once } from "node:events";

export interface Deadline {
  signal: AbortSignal;
  abort(): void;
  /** Lifts the time limit, and from now on follows `parent` instead. */
  handOver(parent: AbortSignal): void;
}

/**
 * A signal that aborts with its parent or after a time, if it has one. `AbortSignal.any` over `AbortSignal.timeout` would
 * do, but on Node 20 the timeout can be garbage-collected and then never fires.
 */
export function deadline(ms: number | null, firstParent?: AbortSignal): Deadline {
  const controller = new AbortController();
  let parent: AbortSignal | undefined;
  const timeOut = (): void => end(new DOMException("Timed out", "TimeoutError"));
  let timer = ms === null ? undefined : setTimeout(timeOut, ms).unref();
  const onParentAbort = (): void => end(parent?.reason);

  function follow(next: AbortSignal | undefined): void {
    parent?.removeEventListener("abort", onParentAbort);
    parent = next;
    if (next?.aborted) onParentAbort();
    else next?.addEventListener("abort", onParentAbort);
  }

  function end(reason?: unknown): void {
    clearTimeout(timer);
    follow(undefined);
    controller.abort(reason);
  }

  follow(firstParent);
  return {
    signal: controller.signal,
    abort: () => end(),
    handOver(next) {
      clearTimeout(timer);
      timer = undefined;
      follow(next);
    },
  };
}

/** Gives `work` a signal that aborts with `parent` or after `ms`. */
export async function withTimeout<T>(
  ms: number,
  parent: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const limit = deadline(ms, parent);
  return work(limit.signal).finally(limit.abort);
}

/** What `pending` gives, or null if it takes longer than `ms`. It goes on either way. */
export function nullIfSlowerThan<T>(pending: Promise<T>, ms: number): Promise<T | null> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ms, null);
    pending.then(
      (value) => (clearTimeout(timer), resolve(value)),
      (error: unknown) => (clearTimeout(timer), reject(error)),
    );
  });
}

/** Resolves once `signal` has aborted. */
export const aborted = async (signal: AbortSignal): Promise<unknown> =>
  signal.aborted || once(signal, "abort");
