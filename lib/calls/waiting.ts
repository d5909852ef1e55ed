import { onSignal } from "@/lib/platform/signals";
import { singleton } from "@/lib/platform/singleton";
import { callMovedTopic } from "@/lib/tasks";
import { callMetrics } from "./metrics";

/** Waiting for people holds no database connection and polls nothing. The decision's signal ends it, in any process. */

const waits = singleton("calls:waits", () => ({ ends: new Set<() => void>(), stopping: false }));

export interface Wait {
  /** Resolves when the call has changed, the time is up, the caller has gone, or the process is stopping. */
  over: Promise<void>;
  end(): void;
}

/** Begin it before looking at the call, so that no decision falls between the look and the wait. */
export function beginWait(taskId: string, ms: number, gone?: AbortSignal): Wait {
  let end = (): void => {};
  const over = new Promise<void>((resolve) => (end = resolve));
  const timer = setTimeout(end, waits.stopping || gone?.aborted ? 0 : ms);
  const stopListening = onSignal(callMovedTopic(taskId), end);
  gone?.addEventListener("abort", end);
  waits.ends.add(end);
  callMetrics.waiting.inc();
  void over.then(() => {
    clearTimeout(timer);
    stopListening();
    gone?.removeEventListener("abort", end);
    waits.ends.delete(end);
    callMetrics.waiting.dec();
  });
  return { over, end };
}

/** For a web process that is stopping. Its callers are told that their calls are pending, and ask again elsewhere. */
export function stopWaitingForCalls(): void {
  waits.stopping = true;
  for (const end of waits.ends) end();
}
