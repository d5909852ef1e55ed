import { ConcurrencyLimit } from "@/lib/platform/concurrency-limit";
import { jobsWaiting } from "@/lib/platform/db/waiting";
import { TaskbayError } from "@/lib/platform/errors";
import { LIMITS } from "@/lib/platform/limits";
import { singleton } from "@/lib/platform/singleton";

/** Few enough to leave the database to answers, decisions and cancels, which do not pass here. */
const AT_ONCE = 6;

const starts = singleton("admission", () => new ConcurrencyLimit(AT_ONCE));

function tooBusy(): TaskbayError {
  const message = "Taskbay is too busy to start another task, and stored nothing. Try again shortly.";
  return new TaskbayError("unavailable", message);
}

/** Runs `start` in its turn, or refuses before it has begun, so that what Taskbay has accepted can finish. */
export async function admitTask<T>(start: () => Promise<T>): Promise<T> {
  if (starts.waiting + jobsWaiting() >= LIMITS.backlog) throw tooBusy();
  return starts.run(start, { limit: { ms: LIMITS.startWaitMs, error: tooBusy } });
}
