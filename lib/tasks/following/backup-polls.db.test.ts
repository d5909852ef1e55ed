import { expect, test } from "vitest";
import { openWithAgents, QUESTION } from "@/e2e/support/tasks";
import { task as remote } from "@/e2e/support/wire";
import { db, sql } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { ingest } from "../ledger/ingest";
import { backupPollIntervalMs } from "./backup-polls";
import { scheduleSweep } from "./cursors";

// A tenth of this is for tasks that wait for an answer: a poll every five seconds, and every forty for a crowd.
const bay = openWithAgents({ worker: false, settings: { A2A_POLLS_PER_SECOND: "2" } });

async function taskOfNewAgent(state, sweep) {
  const agent = await bay.connect();
  const started = await bay.start(agent);
  await ingest(await started.observation({ task: remote(state, { message: QUESTION }) }));
  const task = { organizationId: bay.admin.organizationId, agentId: agent.id, tenant: "" };
  if (sweep) {
    await scheduleSweep(db(), task);
    await db().query(sql`update sync_cursors set ${sweep} where agent_id = ${agent.id}`);
  }
  return task;
}

test("an organization's waiting tasks share one budget, where a sweep looks after them", async () => {
  const working = sql`last_error = null`;
  const swept = [
    await taskOfNewAgent("INPUT_REQUIRED", working),
    await taskOfNewAgent("INPUT_REQUIRED", working),
  ];
  const others = [
    await taskOfNewAgent("INPUT_REQUIRED"),
    await taskOfNewAgent("INPUT_REQUIRED", sql`status = 'stopped'`),
    await taskOfNewAgent("INPUT_REQUIRED", sql`last_error = 'No answer'`),
    await taskOfNewAgent("AUTH_REQUIRED", working),
    { ...swept[0], organizationId: newId() },
  ];
  expect(await Promise.all(swept.map(backupPollIntervalMs))).toEqual([80_000, 80_000]);
  expect(await Promise.all(others.map(backupPollIntervalMs))).toEqual([0, 0, 0, 0, 0]);
});
