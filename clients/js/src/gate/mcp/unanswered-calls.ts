// A client that gives up on a call often starts the server again before it retries. So each call that has begun has a
// file until the client has its result, from which the next process learns not to repeat it.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../errors.js";
import { hasEnded } from "../signals.js";
import { writeKeepingNumbers } from "./exact-json.js";
import type { Reply } from "./protocol.js";

/** For this long, the same call counts as a retry. Taskbay keeps an unused approval for as long. */
export const RETRY_MS = 15 * 60_000;

const ABANDONED = " ";
const LOOK_AGAIN_MS = 100;

/** On a full disk the approved call may be the one that frees it, so a failure here stops nothing. */
function orWarn<Result>(onDisk: () => Result): Result | undefined {
  try {
    return onDisk();
  } catch (error) {
    console.error(`taskbay-gate: A retry after a restart may not be recognized. ${messageOf(error)}`);
  }
}

export class UnansweredCalls {
  readonly #folder = path.join(
    process.env.XDG_STATE_HOME || path.join(homedir(), ".local/state"),
    "taskbay/mcp",
  );
  readonly #commandDigest: string;

  constructor(commandDigest: string) {
    this.#commandDigest = commandDigest;
    orWarn(() => mkdirSync(this.#folder, { recursive: true, mode: 0o700 }));
  }

  /** Returns the call's file. */
  add(callDigest: string): string {
    const file = path.join(
      this.#folder,
      [this.#commandDigest, callDigest, process.pid, randomUUID()].join("."),
    );
    orWarn(() => writeFileSync(file, "", { mode: 0o600 }));
    return file;
  }

  /** The client has given up on a call that still runs. Another process that gets its retry then waits for the reply. */
  markAbandoned(file: string): void {
    orWarn(() => writeFileSync(file, ABANDONED, { mode: 0o600 }));
  }

  keepReply(file: string, reply: Reply): void {
    orWarn(() => writeFileSync(file, writeKeepingNumbers(reply), { mode: 0o600 }));
  }

  remove(file: string): void {
    orWarn(() => rmSync(file, { force: true }));
  }

  /** The reply that another process left for this call, which is empty if it ended with none. Removes old files on the way. */
  async take(callDigest: string, givenUp: AbortSignal): Promise<string | undefined> {
    for (const name of orWarn(() => readdirSync(this.#folder)) ?? []) {
      const [command, call, pid] = name.split(".");
      const file = path.join(this.#folder, name);
      const isOver = (): boolean => hasEnded(Number(pid));
      const isOld = isOver() && orWarn(() => Date.now() - statSync(file).mtimeMs > RETRY_MS);
      if (isOld) this.remove(file);
      if (isOld || Number(pid) === process.pid || command !== this.#commandDigest || call !== callDigest)
        continue;

      const read = (): string | undefined =>
        existsSync(file) ? orWarn(() => readFileSync(file, "utf8")) : undefined;
      while (read() === ABANDONED && !isOver()) await sleep(LOOK_AGAIN_MS, null, { signal: givenUp });
      const reply = read();
      // An empty file of a live process is a call whose own client still waits.
      if (reply === undefined || (reply === "" && !isOver())) continue;
      this.remove(file);
      return reply;
    }
  }
}
