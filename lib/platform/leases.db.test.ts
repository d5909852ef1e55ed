import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { drain, moveClock, SECOND } from "@/e2e/support/drain";
import { openInProcess } from "@/e2e/support/in-process";
import { db, sql, transaction } from "./db";
import { newId } from "./ids";
import {
  assertHeld,
  claimDue,
  alignToMinute,
  park,
  release,
  renew,
  tablesWithWork,
  takeOver,
  wake,
} from "./leases";
import { enqueue, outboxLoop } from "./outbox";
import { Worker } from "./worker";

const context = openInProcess({
  worker: false,
  settings: { A2A_LOG_LEVEL: "silent", A2A_LEASE_SECONDS: "600" },
});
const { queue, eligible } = outboxLoop({ test: null });
const ALL = sql`true`;
beforeEach(() => db().query(sql`delete from outbox_messages`));

function newMessage(aggregateId = newId(), topic = "test") {
  const { organizationId } = context.admin;
  return { organizationId, topic, aggregateType: "task", aggregateId, subjectId: newId() };
}
async function add(...args) {
  const message = newMessage(...args);
  await transaction((tx) => enqueue(tx, message));
  return message.subjectId;
}
const claim = async (limit = 9, on = db()) =>
  (await claimDue(on, queue, limit, eligible)).map(({ lease }) => lease);
const expire = () => moveClock(context.config.leaseMs + SECOND);
const rows = () => db().query(sql`select * from outbox_messages order by sequence`);

test("a row is due the moment it is woken", async () => {
  for (let round = 0; round < 20; round++) {
    const claimed = await transaction((tx) => enqueue(tx, newMessage()).then(() => claim(9, tx)));
    expect(claimed).toHaveLength(1);
  }
});

test("a table has work while a row of it is due, and not while that row is leased or passed over", async () => {
  const due = () => tablesWithWork(db(), [{ queue: { table: "task_search" } }, { queue, eligible }]);
  const seen = [await due()];
  for (const step of [() => add(newId(), "unhandled"), add, claim, expire]) seen.push(await step().then(due));
  expect(seen).toEqual([[], [], [queue.table], [], [queue.table]]);
});

test.each([
  [59_999, 7000, 59_999],
  [60_000, 0, 60_000],
  [60_000, 7000, 53_000],
  [60_000, 29_000, 31_000],
  [60_000, 31_000, 89_000],
  [100_000, 7000, 113_000],
])("a wait of %i ms that begins at %i lasts %i once aligned", (waitMs, now, lasts) => {
  expect(alignToMinute(waitMs, now)).toBe(lasts);
});

test("an uncounted run neither uses up an attempt nor starts the backoff anew", async () => {
  await add();
  const attempts = [];
  for (const next of [{}, { uncounted: true }, { progressed: true }, {}]) {
    const [lease] = await claim();
    attempts.push(lease.attempts);
    await release(db(), lease, { againInMs: -1, ...next });
  }
  expect(attempts).toEqual([1, 2, 2, 1]);
});

test("simultaneous claims never share a row", async () => {
  for (let count = 0; count < 12; count++) await add();
  const claimed = [...(await Promise.all([1, 2, 3, 4].map(() => claim(3)))).flat(), ...(await claim(12))];
  expect(claimed.map(({ id }) => id).sort()).toEqual((await rows()).map(({ id }) => id).sort());
});

test("an owner whose lease went to another can neither write, renew nor release", async () => {
  await add();
  const [lost] = await claim();
  expect(await claim()).toEqual([]);
  await expire();
  const [current] = await claim();

  await expect(transaction((tx) => assertHeld(tx, lost))).rejects.toMatchObject({ code: "lease_lost" });
  expect(await renew(db(), queue, [lost, current])).toEqual([lost]);
  await release(db(), lost, "done");
  expect(await rows()).toMatchObject([{ status: "processing", leaseOwner: current.owner, attempts: 2 }]);
});

test("renewing keeps a row from being claimed", async () => {
  await add();
  const leases = await claim();
  await expire();
  await renew(db(), queue, leases);
  expect(await claim()).toEqual([]);
});

test.each(["done", { againInMs: 600_000 }])(
  "a row woken during its run runs again after %j",
  async (next) => {
    await add();
    const [first] = await claim();
    await transaction((tx) => wake(tx, queue, ALL));
    expect(await claim()).toEqual([]);
    await release(db(), first, next);
    const [second] = await claim();
    await release(db(), second, next);
    expect(await claim()).toEqual([]);
  },
);

test("a parked row stays at rest when its former owner asks for another run", async () => {
  await add();
  const [lease] = await claim();
  await transaction((tx) => park(tx, queue, ALL));
  await release(db(), lease, { againInMs: 0 });
  expect(await claim()).toEqual([]);
});

describe("a worker", () => {
  async function work(handler) {
    const worker = await new Worker([outboxLoop({ test: handler })]).start();
    onTestFinished(() => worker.stop());
  }

  test("runs a group in order, one at a time, and holds up no other group", async () => {
    const group = newId();
    await add(group, "unknown to this worker");
    const [first, second, other] = [await add(group), await add(group), await add()];
    const started = [];
    let open;
    const gate = new Promise((resolve) => (open = resolve));
    await work(async ({ subjectId }) => {
      started.push(subjectId);
      if (subjectId === first) await gate;
      return "done";
    });

    await drain();
    expect((await rows()).at(-1).status).toBe("processed");
    expect(new Set(started)).toEqual(new Set([first, other]));
    open();
    await drain();
    expect(started.slice(2)).toEqual([second]);
  });

  test("tries a job that threw again, ahead of the rest of its group", async () => {
    const group = newId();
    const [first, second] = [await add(group), await add(group)];
    const started = [];
    await work(async ({ subjectId }) => {
      if (started.push(subjectId) === 1) throw new Error("a\0b");
      return "done";
    });
    await moveClock(SECOND);
    expect(started).toEqual([first, first, second]);
  });

  test("aborts a job whose lease it has lost", async () => {
    await add();
    let reason;
    await work(async (_message, { lease, signal }) => {
      const aborted = new Promise((resolve) => signal.addEventListener("abort", resolve));
      await transaction((tx) => takeOver(tx, queue, lease.id).then(() => park(tx, queue, ALL)));
      await aborted;
      reason = signal.reason;
      return "done";
    });
    await moveClock(context.config.leaseMs / 4);
    expect(reason).toMatchObject({ code: "lease_lost" });
  });
});
