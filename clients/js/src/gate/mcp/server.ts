import { type ChildProcessByStdio, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { parseObject } from "../../json.js";
import { environmentWithoutToken } from "../shell.js";
import { statusOf } from "../signals.js";
import { linesOf } from "./lines.js";
import type { JsonObject } from "./protocol.js";

const SERVER_LINE_BYTES = 256 * 1024 * 1024;
/** How long a server gets to end by itself, and then again after SIGTERM. */
const GRACE_MS = 5000;
/** A program that the server started can keep its output open after the server has ended. */
const LAST_OUTPUT_MS = 1000;

/** The MCP server's process. */
export class Server {
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #awaited = new Map<unknown, (line: string | null) => void>();
  #hasEnded = false;

  constructor([program = "", ...args]: string[]) {
    this.#child = spawn(program, args, {
      env: environmentWithoutToken(),
      stdio: ["pipe", "pipe", "inherit"],
    });
    // Writing fails once the server has ended, which `listen` tells.
    this.#child.stdin.on("error", () => {});
  }

  get takesInput(): boolean {
    return !this.#hasEnded && this.#child.stdin.writable;
  }

  send(message: JsonObject): void {
    this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** Resolves to the response's line, or to null if the server ends first. The client cannot guess the ID. */
  request(method: string, params: JsonObject): Promise<string | null> {
    if (!this.takesInput) return Promise.resolve(null);
    const id = randomUUID();
    this.send({ jsonrpc: "2.0", id, method, params });
    return new Promise((resolve) => this.#awaited.set(id, resolve));
  }

  /** Hands over every line that answers no `request`, until the server ends. Resolves to its exit status. */
  async listen(onLine: (line: string, message: JsonObject) => void): Promise<number> {
    const reading = this.#read(onLine);
    await once(this.#child, "exit");
    this.#hasEnded = true;
    await Promise.race([reading, sleep(LAST_OUTPUT_MS)]);
    for (const resolve of this.#awaited.values()) resolve(null);
    return statusOf(this.#child);
  }

  async #read(onLine: (line: string, message: JsonObject) => void): Promise<void> {
    for await (const bytes of linesOf(this.#child.stdout, SERVER_LINE_BYTES)) {
      if (!bytes) {
        console.error(`taskbay-gate: The server sent a line of over ${SERVER_LINE_BYTES / 2 ** 20} MiB.`);
        return this.stop();
      }
      const line = bytes.toString();
      const message = parseObject(line);
      const resolve = message.method === undefined ? this.#awaited.get(message.id) : undefined;
      if (resolve) {
        this.#awaited.delete(message.id);
        resolve(line);
      } else onLine(line, message);
    }
  }

  stop(signal?: NodeJS.Signals): void {
    this.#child.stdin.end();
    if (signal) this.#child.kill(signal);
    setTimeout(() => this.#child.kill("SIGTERM"), GRACE_MS);
    setTimeout(() => this.#child.kill("SIGKILL"), 2 * GRACE_MS);
  }
}
