import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { IN_NETWORK_NAMESPACE } from "../../../scripts/find-tools.mjs";
import { eventually } from "../../support/eventually";
import { freePort } from "../../support/ports";
import { relay } from "./relay.mjs";

const INSIDE = path.join(import.meta.dirname, "inside-namespace.mjs");
const LIMIT_MS = 100_000;

/**
 * Runs another maker's program where it cannot reach a network: in a namespace that has only loopback, with `env` as
 * its whole environment apart from PATH. The test's own servers on `ports` answer there at the same addresses.
 * It throws if the namespace cannot be made, and the program has then not started.
 */
export async function runIsolated(command, options) {
  const { ended, kill } = await startIsolated(command, options);
  const limit = setTimeout(kill, LIMIT_MS);
  return ended.finally(() => clearTimeout(limit));
}

/** As `runIsolated`, for a server. `command` is given the port to listen on, which the test reaches at `origin`. */
export async function serveIsolated(command, { cwd, env }) {
  const port = await freePort();
  const { ended, kill } = await startIsolated(command(port), { cwd, env, ports: [], served: port });
  const stop = () => (process.off("exit", kill), kill(), ended);
  process.once("exit", kill);
  const origin = `http://127.0.0.1:${port}`;
  const died = ended.then(({ stderr }) => Promise.reject(new Error(`The server exited.\n${stderr}`)));
  await Promise.race([died, eventually(() => fetch(origin, { method: "HEAD" }))]);
  return { origin, stop };
}

async function startIsolated(command, { cwd, env, ports, served = "" }) {
  const sockets = mkdtempSync(path.join(tmpdir(), "taskbay-ports-"));
  const socketOf = (port) => ({ path: path.join(sockets, `${port}`) });
  const relays = await Promise.all([
    ...ports.map((port) => relay(socketOf(port), { host: "127.0.0.1", port })),
    ...(served ? [relay({ host: "127.0.0.1", port: served }, socketOf(served))] : []),
  ]);
  const [program, ...args] = [
    ...IN_NETWORK_NAMESPACE,
    process.execPath,
    INSIDE,
    sockets,
    `${served}`,
    ...command,
  ];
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

  const ended = once(child, "close")
    .then(([status]) => {
      if (!isolated) throw new Error(`A network namespace could not be made.\n${output.stderr}`);
      return { status, ...output };
    })
    .finally(() => {
      for (const server of relays) server.close();
      rmSync(sockets, { recursive: true });
    });
  return { ended, kill: () => process.kill(-child.pid, "SIGKILL") };
}
