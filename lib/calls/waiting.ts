import { onSignal } from "@/lib/platform/signals";
import { stopping } from "@/lib/platform/stopping";
import { callMovedTopic } from "@/lib/tasks";
import { callMetrics } from "./metrics";

/** Waiting for people holds no database connection and polls nothing. The decision's signal ends it, in any process. */

export interface Wait {
  /** Resolves when the call has changed, the time is up, the caller has gone, or the process is stopping. */
  over: Promise<void>;
  end(): void;
}

/** Begin it before looking at the call, so that no decision falls between the look and the wait. */
export function beginWait(taskId: string, ms: number, gone?: AbortSignal): Wait {
  let end = (): void => {};
  const over = new Promise<void>((resolve) => (end = resolve));
  const timer = setTimeout(end, stopping.aborted || gone?.aborted ? 0 : ms);
  const stopListening = onSignal(callMovedTopic(taskId), end);
  gone?.addEventListener("abort", end);
  stopping.addEventListener("abort", end);
  callMetrics.waiting.inc();
  void over.then(() => {
    clearTimeout(timer);
    stopListening();
    gone?.removeEventListener("abort", end);
    stopping.removeEventListener("abort", end);
    callMetrics.waiting.dec();
  });
  return { over, end };
}
