import { expect, test } from "vitest";
import { openWithApprovals } from "@/e2e/support/approvals";
import { extensionPause, langgraphPause } from "@/e2e/support/pauses";
import { refusal, textsOf } from "@/e2e/support/tasks";
import { says, status, task as remote } from "@/e2e/support/wire";
import { listApprovals } from "@/lib/approvals";
import { syncRequests } from "@/lib/approvals/sync-requests";
import { db, sql, transaction } from "@/lib/platform/db";
import { abandonTask, lockTask, rebuildTask } from "@/lib/tasks";
import { readableTask } from "../find-task";
import { append } from "../ledger/append";
import { holdOf, waitOf } from "./projection";
import { upgradeProjections } from "./upgrade";

const bay = openWithApprovals({ worker: false });

const review = ({ id }) => transaction(async (tx) => syncRequests(tx, await lockTask(tx, bay.admin, id)));
const requestsOf = async ({ id }) => (await listApprovals(bay.admin, { taskId: id, limit: 9 })).items;

async function taskAfter(...events) {
  const agent = await bay.connect();
  const task = await bay.start(agent);
  const observations = await Promise.all(events.map((event) => task.observation(event)));
  await transaction((tx) => append(tx, observations));
  return Object.assign(task, { agent });
}

/** Stores the task as version 2 of the fold did, which knew nothing of marks and read its pause as `readAs` says. */
async function asVersion2({ id }, readAs = (ask) => ask) {
  const { projection } = await readableTask(db(), bay.admin, id);
  const old = { ...projection, ask: readAs(projection.ask), announced: null };
  for (const added of ["sightings", "asked", "closedMarks", "hiddenAsk", "unpromptedIds"]) delete old[added];
  await db().query(
    sql`update task_projections set projection_version = 2, state_json = ${JSON.stringify(old)}::text::json where task_id = ${id}`,
  );
  await db().query(
    sql`update message_projections set projection_version = 2, progress_json = null where task_id = ${id}`,
  );
  for (const table of ["artifact_projections", "artifact_segments"])
    await db().query(sql`update ${sql.table(table)} set projection_version = 2 where task_id = ${id}`);
  await db().query(sql`
    update tasks set projection_version = 2, version = version + 1, hold = ${holdOf(old)}, waits_for = ${waitOf(old)}
    where id = ${id}`);
}

const IN_HISTORY = remote("INPUT_REQUIRED", { history: [extensionPause().message] });

test("an approval that was stored as a question takes no answer, and gets its request", async () => {
  const task = await taskAfter(IN_HISTORY);
  await asVersion2(task, () => null);
  expect(await task.view()).toMatchObject({ held: false, holdReason: null });

  await upgradeProjections();
  expect(await refusal(task.send("yes"))).toBe("task_held");
  await review(task);
  expect(await requestsOf(task)).toMatchObject([{ status: "pending", title: "Refund A-17" }]);
  const upgraded = await task.view();
  await rebuildTask(bay.admin, task.id);
  expect(await task.view()).toEqual(upgraded);
});

test("the context of such a task is closed even if it was abandoned", async () => {
  const task = await taskAfter(IN_HISTORY);
  await abandonTask(bay.admin, task.id);
  await asVersion2(task, () => null);
  await upgradeProjections();
  expect(await refusal(bay.start(task.agent, { inContextOf: task.id, text: "yes" }))).toBe("task_held");
});

test("a request that showed less than will run gives way to one that shows all", async () => {
  const value = { action_requests: [{ name: "run_sql", arguments: { query: "DROP TABLE users" } }] };
  const task = await taskAfter(remote("INPUT_REQUIRED", langgraphPause({ id: "i", value })));
  await asVersion2(task, (ask) => {
    ask.proposal.action.calls[0].args = {};
    return ask;
  });
  await review(task);
  const [blind] = await requestsOf(task);

  await upgradeProjections();
  expect(await refusal(bay.decide(blind, "approve"))).toBe("approval_closed");
  await review(task);
  expect(await requestsOf(task)).toMatchObject([
    { status: "pending", action: { calls: [{ args: { query: "DROP TABLE users" } }] } },
    { status: "superseded" },
  ]);
});

test("a request that reads the same stays open", async () => {
  const task = await taskAfter(remote("INPUT_REQUIRED", langgraphPause()));
  await asVersion2(task);
  await review(task);
  await upgradeProjections();
  await review(task);
  expect(await requestsOf(task)).toMatchObject([{ status: "pending" }]);
});

test("an open task gets back the pieces of its messages", async () => {
  const task = await taskAfter(
    ...["Do ", "not ", "deploy"].map((text) => status("WORKING", says("m", text))),
  );
  await asVersion2(task);
  await db().query(
    sql`update message_projections set parts_json = '[{"text":"deploy"}]' where task_id = ${task.id} and role = 'ROLE_AGENT'`,
  );
  await upgradeProjections();
  expect(textsOf((await task.view()).messages)).toEqual(["Go", "Do not deploy"]);
});
