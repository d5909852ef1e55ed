import { setTimeout as sleep } from "node:timers/promises";
import { logFailure } from "./outage";
import { outsideTrace } from "./trace";

export interface Coalesced {
  /** Makes sure that a run starts after this call. Calls made meanwhile share one run. */
  request(): void;
  /** Resolves when no run is under way or asked for. */
  settled(): Promise<void>;
}

/** Runs `work` on request, one run at a time, starting at most once every `spacingMs`. */
export function coalesce(name: string, spacingMs: number, work: () => Promise<void>): Coalesced {
  let wanted = false;
  let running: Promise<void> | null = null;
  const run = async (): Promise<void> => {
    while (wanted) {
      wanted = false;
      const failed = (error: unknown): void => logFailure(error, `${name} failed`);
      await Promise.all([work().catch(failed), sleep(spacingMs)]);
    }
    running = null;
  };
  return {
    request() {
      wanted = true;
      running ??= outsideTrace(() => Promise.resolve().then(run));
    },
    settled: async () => (await running) ?? undefined,
  };
}
