import { db, sql } from "@/lib/platform/db";
import { runtime } from "@/lib/platform/runtime";
import { Worker } from "@/lib/platform/worker";
import { shiftClock, timers } from "./clock";
import { idle } from "./idle";

/** How a use-case test lets the workers of its own process catch up, and lets time pass. It never really waits. */

export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];

const workers = new Set();
let jobsStarted = 0;
const { start, spawn, stop } = Worker.prototype;
Object.assign(Worker.prototype, {
  start() {
    workers.add(this);
    return start.call(this);
  },
  spawn(...args) {
    jobsStarted++;
    return spawn.apply(this, args);
  },
  stop() {
    workers.delete(this);
    return stop.call(this);
  },
});

/** Callers that overlap share one run. */
function shared(work) {
  let running = null;
  return (...args) => (running ??= work(...args).finally(() => (running = null)));
}

/** Runs jobs until none is due, and those that still run only wait: for an agent's answer, a stream or a later time. */
export const drain = shared(async () => {
  await idle();
  for (let before; before !== jobsStarted;) {
    before = jobsStarted;
    for (const worker of workers) await worker.poll();
    await idle();
  }
});

/** Drains, moves the clock in one jump, and drains again. What fell due meanwhile runs once. */
export async function moveClock(ms) {
  await drain();
  await shiftClock(ms);
  await drain();
}

async function nextJobAt() {
  const tables = new Set([...workers].flatMap(({ loops }) => loops.map(({ queue }) => queue.table)));
  if (tables.size === 0) return Infinity;
  const dueAt = sql`coalesce(lease_until, available_at)`;
  const firsts = [...tables].map(
    (table) => sql`(select min(${dueAt}) from ${sql.table(table)} where ${dueAt} > ${new Date(drainedAt)})`,
  );
  const [{ at }] = await db().query(sql`select least(${sql.join(firsts)}) as at`);
  return at?.getTime() ?? Infinity;
}

let drainedAt = 0;

/** Goes to the next moment at which a job or a timer is due, but not past `end`. */
const step = shared(async (end) => {
  drainedAt = Date.now();
  await drain();
  const timeouts = [...timers.values()].filter(({ ours, repeats }) => ours && !repeats);
  const holdsLeases = [...workers].some((worker) => Object.values(worker.load()).some(Boolean));
  const renewAt = holdsLeases ? Date.now() + runtime().config.leaseMs / 2 : Infinity;
  const at = Math.min(end, renewAt, await nextJobAt(), ...timeouts.map(({ dueAt }) => dueAt));
  await shiftClock(at + 1 - Date.now());
  await drain();
});

/** Lets time pass, stopping at each moment when something is due. So polls and retries repeat as they really would. */
export async function runFor(ms) {
  const end = Date.now() + ms;
  while (Date.now() < end) await step(end);
}

/** Drains, then lets time pass as `runFor` does until `check` stops throwing. Returns what it returns. */
export async function runUntil(check, withinMs = MINUTE) {
  await drain();
  for (const end = Date.now() + withinMs; ; await step(end)) {
    const isLastTry = Date.now() >= end;
    try {
      return await check();
    } catch (error) {
      if (isLastTry) throw error;
    }
  }
}
