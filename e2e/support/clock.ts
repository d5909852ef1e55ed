import { AsyncResource } from "node:async_hooks";
import { syncBuiltinESMExports } from "node:module";
import timerPromises from "node:timers/promises";
import { afterAll } from "vitest";
import { dbOutsidePool, sql } from "@/lib/platform/db";
import { runtime } from "@/lib/platform/runtime";

/**
 * The clock of a test file: the real one plus an offset, for `Date`, for timers and for the database.
 * It keeps running, which sockets and PostgreSQL need, and which Vitest's fake timers would prevent.
 */

// Kept for the process, since a file that fails to load leaves its clock in place.
globalThis.realClock ??= [
  { Date, setTimeout, setInterval, clearTimeout, clearInterval },
  Date.now,
  timerPromises.setTimeout,
];
const [real, realNow, realSleep] = globalThis.realClock;
export { real };
let offsetMs = 0;

/** The pending timers, by handle. One that a package set is not `ours`, and never fires early. */
export const timers = new Map();

function isOurCaller(callee) {
  const [trace, limit] = [{}, Error.stackTraceLimit];
  Error.stackTraceLimit = 1;
  Error.captureStackTrace(trace, callee);
  Error.stackTraceLimit = limit;
  return !/node_modules|node:/.test(trace.stack);
}

function startTimer({ repeats, ours }, callback, ms = 0, ...args) {
  const run = AsyncResource.bind(() => {
    if (repeats) handle.refresh();
    else stopTimer(handle);
    callback(...args);
  });
  const handle = (repeats ? real.setInterval : real.setTimeout)(run, ms);
  const refresh = handle.refresh.bind(handle);
  const note = () => timers.set(handle, { ms, repeats, ours, run, dueAt: Date.now() + ms });
  handle.refresh = () => (note(), refresh());
  note();
  return handle;
}

function stopTimer(handle) {
  timers.delete(handle);
  real.clearTimeout(handle);
}

const shifted = {
  Date: new Proxy(real.Date, {
    construct: (target, args, made) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], made),
  }),
  setTimeout: (...args) => startTimer({ ours: isOurCaller(shifted.setTimeout) }, ...args),
  setInterval: (...args) => startTimer({ ours: isOurCaller(shifted.setInterval), repeats: true }, ...args),
  clearTimeout: stopTimer,
  clearInterval: stopTimer,
};

function sleep(ms, value, options = {}) {
  const ours = isOurCaller(sleep);
  return new Promise((resolve, reject) => {
    const handle = startTimer({ ours }, resolve, ms, value).unref();
    // The real one runs beside it, to reject on an abort and to keep the process alive.
    realSleep(ms, value, options).catch((error) => (stopTimer(handle), reject(error)));
  });
}

function install(globals, now, promisedTimeout) {
  Object.assign(globalThis, globals);
  real.Date.now = now;
  timerPromises.setTimeout = promisedTimeout;
  syncBuiltinESMExports();
}

// At once, because some modules start a timer as they load.
install(shifted, () => realNow() + offsetMs, sleep);
afterAll(() => {
  install(real, realNow, realSleep);
  // One that repeats would keep this file's copy of the modules in memory, and at work, during all later files.
  for (const [handle, { ours, repeats }] of timers) if (ours && repeats) stopTimer(handle);
});

/**
 * PGlite reads `Date.now()`. In a PostgreSQL database, which is the test's own, the two functions that tell the time
 * are replaced, so that column defaults move too. Making a schema has every connection drop the plans it has kept.
 */
async function setDatabaseOffset(ms) {
  if (runtime().database.embedded) return;
  const offset = `interval '${ms} milliseconds'`;
  await dbOutsidePool().query(
    sql.raw(`do $do$ begin
      create or replace function pg_catalog.real_clock() returns timestamptz language internal as 'clock_timestamp';
      create or replace function pg_catalog.clock_timestamp() returns timestamptz language sql
        as $$ select real_clock() + ${offset} $$;
      create or replace function pg_catalog.now() returns timestamptz language sql stable parallel safe
        as $$ select transaction_timestamp() + ${offset} $$;
      create schema clock_moved;
      drop schema clock_moved;
    end $do$`),
  );
}

export async function shiftClock(ms) {
  const wanted = offsetMs + Math.max(0, Math.ceil(ms));
  await setDatabaseOffset(wanted);
  offsetMs = wanted;
}
