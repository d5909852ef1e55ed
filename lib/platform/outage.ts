import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, messageOf, systemCodeOf, TaskbayError } from "./errors";
import { log } from "./log";
import { singleton } from "./singleton";

/** Tells a store that is away, busy or full, which passes, from a fault of Taskbay's, which does not. */

const DISK_FULL = /^(ENOSPC|EDQUOT|53100)$/;
/**
 * Socket errors, then PostgreSQL's classes for connections, resources, shutdowns and I/O, a standby after a
 * failover, and a transaction that it ended for standing still.
 */
const UNREACHABLE =
  /^(E(CONN\w+|PIPE|TIMEDOUT|(HOST|NET)UNREACH|NOTFOUND|AI_AGAIN)|08...|53[023]00|57P0[1235]|58030|25006|25P03)$/;
/** `pg` gives these no code. */
const UNREACHABLE_BY_MESSAGE =
  /^(Connection terminated|Client (has encountered a connection error|was closed))/;
/** Whatever it sounds like, `pg` says this only when no connection of its pool came free. */
const POOL_BUSY = "timeout exceeded when trying to connect";

const LOCK_TIMEOUT = "55P03";
export const CANCELED = "57014";

const RETRY_MS = 250;
const LOG_SPACING_MS = 10_000;

function unavailable(message: string): (cause?: unknown) => TaskbayError {
  return (cause) => new TaskbayError("unavailable", message, { cause });
}

export const databaseUnreachable = unavailable(
  "Taskbay cannot reach its database. It goes on by itself once that is back: try again shortly.",
);
/** From here, too much work and a database that hangs look the same. */
export const overloaded = unavailable(
  "Taskbay is overloaded, or its database is slow to answer. Try again shortly.",
);
export const locked = unavailable(
  "Something else has locked this in Taskbay's database, so nothing was changed. Try again shortly.",
);
export const diskFull = unavailable(
  "Taskbay's storage is full, so nothing can be saved. It goes on by itself once there is room.",
);

export function isLockTimeout(error: unknown): boolean {
  return systemCodeOf(error) === LOCK_TIMEOUT;
}

/** Node gives a request whose caller hung up the code of a broken connection, which a database's also has. */
export function isHangUp(error: unknown): boolean {
  return systemCodeOf(error) === "ECONNRESET" && messageOf(error) === "aborted";
}

/** The error as people should hear of it, if it is an outage. */
export function outageOf(error: unknown): TaskbayError | null {
  if (error instanceof TaskbayError) return hasCode(error, "unavailable") ? error : null;
  if (!(error instanceof Error) || isHangUp(error)) return null;
  const code = String(systemCodeOf(error));
  if (DISK_FULL.test(code)) return diskFull(error);
  if (isLockTimeout(error)) return locked(error);
  if (code === CANCELED || error.message.startsWith(POOL_BUSY)) return overloaded(error);
  return UNREACHABLE.test(code) || UNREACHABLE_BY_MESSAGE.test(error.message)
    ? databaseUnreachable(error)
    : null;
}

const lastOutage = singleton("outage", () => ({ loggedAt: -Infinity }));

/** In an outage everything fails at once and for one reason, so that is logged only now and then. */
export function logFailure(error: unknown, what: string): void {
  const outage = outageOf(error);
  if (!outage) return log.error({ err: error }, what);
  if (performance.now() < lastOutage.loggedAt + LOG_SPACING_MS) return;
  lastOutage.loggedAt = performance.now();
  log.warn({ reason: messageOf(outage.cause ?? outage) }, `${what}: ${outage.message}`);
}

export const pauseAfterOutage = (): Promise<void> => sleep(RETRY_MS);

/** Tries `work` until an outage has passed or `signal` aborts. It must be safe to repeat: a commit can succeed unheard. */
export async function retryDuringOutage<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (signal.aborted || !outageOf(error)) throw error;
      await pauseAfterOutage();
    }
  }
}
