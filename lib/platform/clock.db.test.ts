import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { DAY, drain, HOUR, MINUTE, moveClock, runFor } from "@/e2e/support/drain";
import { openInProcess } from "@/e2e/support/in-process";
import { db, sql, transaction } from "./db";
import { newId } from "./ids";
import { outboxLoop, enqueueUngrouped } from "./outbox";
import { Worker } from "./worker";

// Every use-case test relies on these.
const bay = openInProcess({ worker: false });

async function startJob(handler) {
  const topic = newId();
  const worker = await new Worker([outboxLoop({ [topic]: handler })]).start();
  onTestFinished(() => worker.stop());
  const { organizationId } = bay.admin;
  await transaction((tx) =>
    enqueueUngrouped(tx, { organizationId, topic, aggregateType: "task", subjectId: newId() }),
  );
  return topic;
}

test("the tests' clock moves for the process, for statements and for column defaults alike", async () => {
  for (let plans = 0; plans < 10; plans++) await transaction(async () => null);
  const earliest = Date.now() + DAY;
  await moveClock(DAY);
  const topic = await startJob(async () => "done");
  const [row] = await db().query(
    sql`select created_at, now(), clock_timestamp() from outbox_messages where topic = ${topic}`,
  );
  for (const time of [...Object.values(row), await transaction(async (tx) => tx.now), new Date()]) {
    expect(time.getTime()).toBeGreaterThanOrEqual(earliest);
    expect(time.getTime()).toBeLessThanOrEqual(Date.now() + 1);
  }
});

test("draining runs a job as far as it can go, and its timers wait for the clock", async () => {
  const steps = [];
  await startJob(async () => {
    await db().query(sql`select pg_sleep(0.2)`);
    steps.push("queried");
    await sleep(HOUR);
    return (steps.push("slept"), "done");
  });
  await drain();
  expect(steps).toEqual(["queried"]);
  await moveClock(HOUR);
  expect(steps).toEqual(["queried", "slept"]);
});

test("a job that repeats runs once in a jump, and each time while time passes", async () => {
  let runs = 0;
  await startJob(async () => (runs++, { againInMs: HOUR }));
  await moveClock(DAY);
  expect(runs).toBe(2);
  await runFor(3 * HOUR + 30 * MINUTE);
  expect(runs).toBe(5);
});
