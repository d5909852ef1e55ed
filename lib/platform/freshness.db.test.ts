import { expect, onTestFinished, test } from "vitest";
import { drain, moveClock, SECOND } from "@/e2e/support/drain";
import { openInProcess } from "@/e2e/support/in-process";
import { newMember } from "@/e2e/support/members";
import { db, sql, transaction } from "./db";
import { createFreshnessSubscription, markChanged, watchOrganization } from "./freshness";

const context = openInProcess({ worker: false });

async function listen(organizationId) {
  const tokens = [];
  onTestFinished(watchOrganization(organizationId, (token) => tokens.push(token)));
  await drain();
  expect(tokens).toHaveLength(1);
  return tokens;
}

test("a change is heard only in its organization, and only if it commits", async () => {
  const [ours, theirs] = [context.admin.organizationId, (await newMember("admin")).organizationId];
  const [here, there] = [await listen(ours), await listen(theirs)];
  await transaction(async (tx) => {
    markChanged(tx, theirs);
    throw new Error("refused");
  }).catch(() => null);
  await transaction(async (tx) => markChanged(tx, ours));
  await drain();
  expect(here).toHaveLength(2);
  expect(there).toHaveLength(1);
});

test("a change whose signal was dropped is found by polling", async () => {
  const { organizationId } = await newMember("admin");
  const tokens = await listen(organizationId);
  await db().query(sql`insert into organization_freshness values (${organizationId}, gen_random_uuid())`);
  await moveClock(2 * SECOND);
  expect(tokens).toHaveLength(2);
});

test("what nobody listens to any more is no longer read", async () => {
  const reads = [];
  const watch = createFreshnessSubscription("test", async (ids) => (reads.push(ids), []));
  const stop = watch("closed", () => null);
  await drain();
  expect(reads.at(-1)).toEqual(["closed"]);
  stop();
  onTestFinished(watch("open", () => null));
  await drain();
  expect(reads.at(-1)).toEqual(["open"]);
});
