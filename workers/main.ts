import { setFlagsFromString } from "node:v8";
import { openTaskbay } from "@/lib/operations/open";
import { startHeartbeat } from "@/lib/operations/system";
import type { Config } from "@/lib/platform/config";
import { cannotStart, rethrowAfter } from "@/lib/platform/errors";
import { startWorker } from "./loops";
import { serveProbes } from "./probes";

export interface WorkerOptions {
  /** Without one, the worker listens on nothing. */
  port?: number;
  host?: string;
}

/** Starts the loops and their heartbeat in an open Taskbay, and returns the way to stop both. */
export async function startWork(role: { servesConsole: boolean }): Promise<() => Promise<void>> {
  // These hold for the whole process. Open streams keep much alive, and V8 would let the heap
  // grow to four times that before it collects.
  setFlagsFromString("--heap-growing-percent=25");
  // After one backlog it would take all events for long-lived, and spend its time collecting them the slow way.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // And between two routine jobs it would drop their code, and compile it again.
  setFlagsFromString("--no-flush-bytecode");
  const worker = await startWorker();
  const stopHeartbeat = await startHeartbeat(worker, role);
  return () => worker.stop().finally(stopHeartbeat);
}

/** Starts a worker with no console, and returns the way to stop it. */
export async function runWorker(
  config: Config,
  { port, host = "127.0.0.1" }: WorkerOptions = {},
): Promise<() => Promise<void>> {
  if (config.databaseUrl === null)
    throw cannotStart(
      "A2A_DATABASE_URL: a separate worker needs PostgreSQL. On PGlite, `taskbay start` runs the worker itself.",
    );
  // The port comes first, so that a long migration is not taken for a dead process.
  const probes = port === undefined ? null : await serveProbes(config, port, host);
  const taskbay = await openTaskbay(config).catch(rethrowAfter(() => probes?.close()));
  taskbay.database.serving = true;
  const stopWork = await startWork({ servesConsole: false });
  probes?.setReady(true);
  if (probes) console.log(`Probes and metrics are on port ${probes.port} of ${host}.`);
  return () => {
    probes?.setReady(false);
    return stopWork().finally(taskbay.close).finally(probes?.close);
  };
}
