import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { IN_NETWORK_NAMESPACE } from "../../../scripts/find-tools.mjs";
import { relay } from "./relay.mjs";

const INSIDE = path.join(import.meta.dirname, "inside-namespace.mjs");
const LIMIT_MS = 100_000;

/**
 * Runs another maker's program where it cannot reach a network: in a namespace that has only loopback, with `env` as
 * its whole environment apart from PATH. The test's own servers on `ports` answer there at the same addresses.
 * It throws if the namespace cannot be made, and the program has then not started.
 */
export async function runIsolated(command, { cwd, env, ports }) {
  const sockets = mkdtempSync(path.join(tmpdir(), "taskbay-ports-"));
  const relays = await Promise.all(
    ports.map((port) => relay({ path: path.join(sockets, `${port}`) }, { host: "127.0.0.1", port })),
  );
  const [program, ...args] = [...IN_NETWORK_NAMESPACE, process.execPath, INSIDE, sockets, ...command];
  const child = spawn(program, args, {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    detached: true,
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text));
  let isolated = false;
  child.stdio[3].on("data", () => (isolated = true));

  const limit = setTimeout(() => process.kill(-child.pid, "SIGKILL"), LIMIT_MS);
  try {
    const [status] = await once(child, "close");
    if (!isolated) throw new Error(`A network namespace could not be made.\n${output.stderr}`);
    return { status, ...output };
  } finally {
    clearTimeout(limit);
    for (const server of relays) server.close();
    rmSync(sockets, { recursive: true });
  }
}
