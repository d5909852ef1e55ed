import { expect, test } from "vitest";
import { openWithAgents } from "@/e2e/support/tasks";
import { updateAgent } from "@/lib/agents";
import { db, only, sql, transaction } from "@/lib/platform/db";
import { takeOver } from "@/lib/platform/leases";
import { OUTBOX } from "@/lib/platform/outbox";
import { Worker } from "@/lib/platform/worker";
import { touchTask } from "../find-task";
import { markDispatching } from "./mark-dispatching.sql";

const bay = openWithAgents({ worker: false });

/** A first message that a worker has claimed and found fit to go. */
async function aboutToGo() {
  const agent = await bay.connect();
  const task = await bay.start(agent);
  const stored = async () =>
    only(
      await db().query(sql`
        select t.version, c.status, m.id as message_id from tasks t
        join task_commands c on c.task_id = t.id join outbox_messages m on m.subject_id = c.id where t.id = ${task.id}`),
    );
  const { version, messageId } = await stored();
  const claim = () => transaction((tx) => takeOver(tx, OUTBOX, messageId));
  const job = { lease: await claim(), worker: new Worker([]) };
  const mark = (more) => markDispatching(db(), job, { commandId: task.opener.id, task, version, ...more });
  return { agent, task, version, stored, claim, mark };
}

test("a command is marked once, and its task counts as changed", async () => {
  const { version, stored, mark } = await aboutToGo();
  expect([await mark(), await mark({ version: undefined })]).toEqual([true, false]);
  expect(await stored()).toMatchObject({ status: "dispatching", version: version + 1 });
});

test.each([
  ["the task has changed since it was read", ({ task }) => transaction((tx) => touchTask(tx, task))],
  ["the agent has been disabled", ({ agent }) => updateAgent(bay.admin, agent.id, { enabled: false })],
  ["another worker has the lease", ({ claim }) => claim()],
])("nothing is written when %s", async (_, meanwhile) => {
  const going = await aboutToGo();
  await meanwhile(going);
  const before = await going.stored();
  expect(await going.mark()).toBe(false);
  expect(await going.stored()).toEqual({ ...before, status: "pending" });
});

test("nothing is sent from a dump that was loaded under the process", async () => {
  const { mark } = await aboutToGo();
  const stampAs = (stamp) =>
    db().query(sql`
      insert into store_identity values (1, ${stamp}, 1, now()) on conflict (id) do update set stamp = excluded.stamp`);
  const { oid } = only(await db().query(sql`select 'store_identity'::regclass::oid::int as oid`));
  await stampAs(`cluster/database/${oid + 1}`);
  expect(await mark()).toBe(false);
  await stampAs(`cluster/database/${oid}`);
  expect(await mark()).toBe(true);
});
