import { expect, onTestFinished, test } from "vitest";
import { drain } from "@/e2e/support/drain";
import { openInProcess } from "@/e2e/support/in-process";
import { db, sql, transaction } from "./db";
import { newId } from "./ids";
import { outboxLoop, enqueueUngrouped } from "./outbox";
import { Worker } from "./worker";

const bay = openInProcess({ worker: false, settings: { A2A_LEASE_SECONDS: "600" } });

function addJobs(topic, count) {
  const message = { organizationId: bay.admin.organizationId, topic, aggregateType: "task" };
  return transaction((tx) =>
    enqueueUngrouped(tx, ...Array.from({ length: count }, () => ({ ...message, subjectId: newId() }))),
  );
}

async function work(handlers) {
  const worker = await new Worker([outboxLoop(handlers)]).start();
  onTestFinished(() => worker.stop());
}

test("a worker that is late to renew a lease keeps the job, and still takes over those of others", async () => {
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  const runs = [];
  await addJobs("slow", 1);
  await work({ slow: ({ id }) => (runs.push(id), finished) });
  onTestFinished(() => finish("done"));
  await drain();
  expect(runs).toHaveLength(1);

  await addJobs("orphaned", 1);
  await db().query(sql`
    update outbox_messages set topic = 'slow', available_at = null, lease_until = now() - interval '1 second',
      lease_owner = coalesce(lease_owner, ${newId()})`);
  await drain();
  expect(new Set(runs).size).toBe(2);
  expect(runs).toHaveLength(2);
});

test("a request does not queue behind all the jobs that want the database", async () => {
  let started = 0;
  let served = 0;
  let begin;
  const begun = new Promise((resolve) => (begin = resolve));
  await addJobs("crowd", 100);
  await work({
    async crowd() {
      started++;
      await begun;
      await transaction((tx) => tx.query(sql`select pg_sleep(0.02)`));
      return (served++, "done");
    },
  });
  await drain();
  expect(started).toBe(100);

  begin();
  await new Promise(setImmediate);
  await db().query(sql`select 1`);
  expect(served).toBeLessThan(50);
  await drain();
  expect(served).toBe(100);
});
