// A client that gives up on a call often starts the server again before it retries. So each call that has begun has a
// file until the client has its result, from which the next process learns not to repeat it.
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { messageOf } from "../../errors.js";
import { hasEnded } from "../signals.js";
import { writeKeepingNumbers } from "./exact-json.js";
import type { Reply } from "./protocol.js";

/** For this long, the same call counts as a retry. Taskbay keeps an unused approval for as long. */
export const RETRY_MS = 15 * 60_000;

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

  keepReply(file: string, reply: Reply): void {
    orWarn(() => writeFileSync(file, writeKeepingNumbers(reply), { mode: 0o600 }));
  }

  remove(file: string): void {
    orWarn(() => rmSync(file, { force: true }));
  }

  /** The reply that an ended process left for this call, which is empty if it got none. Removes old files on the way. */
  take(callDigest: string): string | undefined {
    for (const name of orWarn(() => readdirSync(this.#folder)) ?? []) {
      const [command, call, pid] = name.split(".");
      if (!hasEnded(Number(pid))) continue;
      const file = path.join(this.#folder, name);
      const left = orWarn(() => {
        if (Date.now() - statSync(file).mtimeMs > RETRY_MS) return void unlinkSync(file);
        if (command !== this.#commandDigest || call !== callDigest) return undefined;
        const reply = readFileSync(file, "utf8");
        unlinkSync(file);
        return reply;
      });
      if (left !== undefined) return left;
    }
  }
}
