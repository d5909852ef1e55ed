import { setTimeout as sleep } from "node:timers/promises";

/**
 * Retries `check` in real time until it stops throwing, for what another process does. Vitest and Playwright each have
 * one, and neither works in the other. A test with Taskbay in its own process uses drain.ts.
 */
export async function eventually(check, timeoutMs = 60_000) {
  const end = performance.now() + timeoutMs;
  // Slowing down, the more so when a check is slow, leaves the processor to what is being waited for.
  for (let pauseMs = 25; ; pauseMs = Math.min(400, pauseMs * 1.5)) {
    const began = performance.now();
    try {
      return await check();
    } catch (error) {
      if (performance.now() > end) throw error;
      await sleep(Math.max(pauseMs, Math.min(1500, 4 * (performance.now() - began))));
    }
  }
}
