import { setTimeout as sleep } from "node:timers/promises";
import { db } from "@/lib/platform/db";
import { hasCode } from "@/lib/platform/errors";
import { logFailure } from "@/lib/platform/outage";
import { runtime } from "@/lib/platform/runtime";
import { appliedMigrations, unknownMigration } from "../backup/catalogue.sql";
import { checkWhileRunning, isReplaced } from "./check";

const POLL_MS = 5000;
/** The whole check writes to the database and the object store, so it is made once a minute. */
const POLLS_PER_FULL_CHECK = 12;

/** Resolves with the reason why this process must stop, once there is one. Rejects when `signal` aborts. */
export async function watchStore(signal: AbortSignal): Promise<string> {
  for (let look = 1; ; look++) {
    await sleep(POLL_MS, null, { signal });
    try {
      const newer = !runtime().database.embedded && unknownMigration(await appliedMigrations(db()));
      if (newer)
        return `A newer Taskbay has upgraded this database (${newer}), so this process stops. Start the newer release in its place.`;
      if (look % POLLS_PER_FULL_CHECK === 0 || (await isReplaced())) await checkWhileRunning();
    } catch (error) {
      signal.throwIfAborted();
      if (hasCode(error, "cannot_start")) return error.message;
      logFailure(error, "could not check the store");
    }
  }
}
