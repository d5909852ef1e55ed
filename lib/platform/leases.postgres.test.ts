import { once } from "node:events";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { drain, MINUTE, moveClock } from "@/e2e/support/drain";
import { openInProcess } from "@/e2e/support/in-process";
import { db, sql, transaction } from "./db";
import { newId } from "./ids";
import { assertHeld, claimDue, release, renew } from "./leases";
import { outageOf } from "./outage";
import { OUTBOX, outboxLoop, enqueueUngrouped } from "./outbox";
import { Worker } from "./worker";

const bay = openInProcess({ worker: false, settings: { A2A_LOG_LEVEL: "silent", A2A_LEASE_SECONDS: "10" } });
beforeEach(() => db().query(sql`delete from outbox_messages`));

function add() {
  const { organizationId } = bay.admin;
  return transaction((tx) =>
    enqueueUngrouped(tx, { organizationId, topic: "test", aggregateType: "task", subjectId: newId() }),
  );
}
const claim = async (limit = 9, on = db()) => (await claimDue(on, OUTBOX, limit)).map(({ lease }) => lease);

test("claiming and renewing pass a locked row instead of waiting for it", async () => {
  for (let count = 0; count < 3; count++) await add();
  const [lease] = await claim(1);
  await transaction(async (tx) => {
    await assertHeld(tx, lease);
    await claim(1, tx);
    expect(await claim()).toHaveLength(1);
    expect(await renew(db(), OUTBOX, [lease])).toEqual([]);
  });
});

test("a transaction that stands still loses its locks, and all that it wrote", async () => {
  await add();
  const [lease] = await claim();
  const stalled = transaction(async (tx) => {
    await release(tx, lease, "done");
    await transaction((other) => assertHeld(other, lease));
  });
  expect(outageOf(await stalled.catch((error) => error))).toMatchObject({ code: "unavailable" });
  expect(await db().query(sql`select status from outbox_messages`)).toMatchObject([{ status: "processing" }]);
});

test("a worker drops its jobs when it finds that it has stood still past their leases", async () => {
  await add();
  const reasons = [];
  const waitForAbort = async (_message, { signal }) => {
    await once(signal, "abort");
    return (reasons.push(signal.reason.code), "done");
  };
  const worker = await new Worker([outboxLoop({ test: waitForAbort })]).start();
  onTestFinished(() => (vi.restoreAllMocks(), worker.stop()));
  await drain();

  const now = performance.now.bind(performance);
  vi.spyOn(performance, "now").mockImplementation(() => now() + MINUTE);
  await moveClock(MINUTE);
  expect(reasons).toEqual(["lease_lost"]);
});
