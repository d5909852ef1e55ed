import { expect, test } from "vitest";
import { openInProcess } from "@/e2e/support/in-process";
import { onPostgres } from "@/e2e/support/store";
import { sql, transaction } from "@/lib/platform/db";
import { readiness } from "./ready";

const bay = openInProcess({
  worker: false,
  settings: { A2A_DATABASE_CONNECTIONS: "2", A2A_DATABASE_TIMEOUT_SECONDS: "1" },
});

/** The probe's outcome while transactions hold every connection, and do `meanwhile` over and over. */
async function probeWhile(meanwhile) {
  let probing = true;
  let holding = 0;
  let allHold;
  const held = new Promise((resolve) => (allHold = resolve));
  const holders = Array.from({ length: bay.taskbay.database.embedded ? 1 : 2 }, () =>
    transaction(async (tx) => {
      if (++holding === holders.length) allHold();
      while (probing) await meanwhile(tx);
    }),
  );
  await held;
  const outcome = await readiness().then(
    ({ status }) => status,
    ({ code }) => code,
  );
  probing = false;
  await Promise.all(holders);
  return outcome;
}

test("a database that is busy with other work is ready", async () => {
  expect(await probeWhile((tx) => tx.query(sql`select pg_sleep(0.01)`))).toBe(200);
});

test("a pool that stands still leaves the process ready, but PGlite that stands still does not", async () => {
  const outcome = await probeWhile(() => new Promise((resolve) => setTimeout(resolve, 10)));
  expect(outcome).toBe(onPostgres ? 200 : "unavailable");
});
