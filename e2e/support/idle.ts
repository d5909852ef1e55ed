import { createHook, executionAsyncResource } from "node:async_hooks";
import { createRequire } from "node:module";
import { setImmediate as nextTurn } from "node:timers/promises";
import { afterAll, beforeAll, vi } from "vitest";
import { runtime } from "@/lib/platform/runtime";
import { real, timers } from "./clock";
import { execute } from "./postgres";

/**
 * Tells when this process has nothing left to do. The scripted agents and receivers live in it too, so bytes that
 * are on their way between them and Taskbay arrive within a turn of the event loop.
 */

/** Taskbay spaces out batches by timers up to this long, and packages pause as briefly within an exchange. */
const BRIEF_MS = 100;
const IDLE_TURNS = 3;
const ASK_ABOUT_LOCKS_MS = 100;

const require = createRequire(import.meta.url);
const clients = new Set();
let cryptoCalls = 0;
const spies = [];

beforeAll(() => {
  // MikroORM has a copy of pg of its own.
  const fromOrm = createRequire(require.resolve("@mikro-orm/postgresql"));
  for (const pg of new Set([require("pg"), fromOrm("pg")])) {
    const { connect } = pg.Client.prototype;
    pg.Client.prototype.connect = function (...args) {
      clients.add(this.once("end", () => clients.delete(this)));
      return connect.apply(this, args);
    };
    spies.push(() => (pg.Client.prototype.connect = connect));
  }
  // These run on other threads, and Node does not list them among its active resources.
  for (const name of ["encrypt", "decrypt", "sign", "verify", "digest", "deriveBits", "generateKey"]) {
    const call = crypto.subtle[name].bind(crypto.subtle);
    crypto.subtle[name] = (...args) => (cryptoCalls++, call(...args).finally(() => cryptoCalls--));
    spies.push(() => delete crypto.subtle[name]);
  }
});
afterAll(() => spies.forEach((undo) => undo()));

const briefTimers = () => [...timers.values()].filter(({ ms, repeats }) => ms <= BRIEF_MS && !repeats);
const busyClients = () => [...clients].filter(({ readyForQuery }) => !readyForQuery);

function awaitsSystem() {
  return (
    cryptoCalls > 0 ||
    briefTimers().some(({ ours }) => !ours) ||
    process.getActiveResourcesInfo().some((name) => /Req|ConnectWrap/.test(name))
  );
}

/** A statement that waits for a lock which the test holds waits on something outside, like a call to an agent. */
async function blockedProcesses() {
  const blocked = "select pid from pg_stat_activity where cardinality(pg_blocking_pids(pid)) > 0";
  return (await execute(runtime().config.databaseUrl, blocked)).rows.map(({ pid }) => pid);
}

let callbacks = 0;
const counter = createHook({
  before: () => void (executionAsyncResource() instanceof Promise || callbacks++),
});

async function untilNothingRuns() {
  let [blocked, askedAt] = [[], performance.now()];
  for (let idleTurns = 0; idleTurns < IDLE_TURNS;) {
    callbacks = 0;
    await nextTurn();
    const ranOthers = callbacks > 1;
    const querying = busyClients().some(({ processID }) => !blocked.includes(processID));
    if (ranOthers)
      blocked = blocked.filter((pid) => busyClients().some(({ processID }) => processID === pid));
    const waiting = querying || (!ranOthers && awaitsSystem());
    idleTurns = ranOthers || waiting ? 0 : idleTurns + 1;
    if (waiting && !ranOthers) await new Promise((resolve) => real.setTimeout(resolve, 1));
    if (querying && performance.now() > askedAt + ASK_ABOUT_LOCKS_MS)
      [blocked, askedAt] = [await blockedProcesses(), performance.now()];
  }
}

async function settle() {
  for (;;) {
    await untilNothingRuns();
    const due = [...timers.values()].filter(({ ours, dueAt }) => ours && dueAt <= Date.now());
    // Leases are renewed by a repeating timer, which goes first, as it would have in time that really passed.
    const next =
      due.find(({ repeats }) => repeats) ?? due.sort((a, b) => a.dueAt - b.dueAt)[0] ?? briefTimers()[0];
    if (next) next.run();
    else if (await importsNothing()) return;
  }
}

/** Vitest fetches a module from another process. With none on its way, the only callback is that of its own timer. */
async function importsNothing() {
  callbacks = 0;
  await vi.dynamicImportSettled();
  return callbacks <= 1;
}

let settling = null;

/** Resolves when nothing runs, and nothing will until a socket speaks or time passes. */
export function idle() {
  counter.enable();
  return (settling ??= settle().finally(() => ((settling = null), counter.disable())));
}
