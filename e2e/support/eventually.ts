import { setTimeout as sleep } from "node:timers/promises";

/** Retries `check` until it stops throwing. Vitest and Playwright each have one, and neither works in the other. */
export async function eventually(check, timeoutMs = 60_000) {
  const end = Date.now() + timeoutMs;
  // Slowing down, the more so when a check is slow, leaves the processor to what is being waited for.
  for (let pauseMs = 25; ; pauseMs = Math.min(400, pauseMs * 1.5)) {
    const began = Date.now();
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
      await sleep(Math.max(pauseMs, Math.min(1500, 4 * (Date.now() - began))));
    }
  }
}
