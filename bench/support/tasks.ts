import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { eventually } from "../../e2e/support/eventually";
import { inParallel } from "./measure";

/** Connects `count` of the agents, and gives their IDs in Taskbay. */
export function connect({ api }, agents, count = 1) {
  return inParallel(
    count,
    1,
    async (at) => (await api("POST", "/agents", { cardUrl: agents.cardUrl(`agent-${at + 1}`) })).id,
  );
}

/** Starts tasks through the API and waits until each is delivered. Gives the agents' jobs, each with its `taskId`. */
export async function startTasks({ api }, agents, agentIds, count) {
  const batch = randomUUID().slice(0, 8);
  return inParallel(count, 24, async (at) => {
    const text = `Report ${at + 1} of ${batch}`;
    const { command } = await api("POST", "/tasks", {
      agentId: agentIds[at % agentIds.length],
      parts: [{ text }],
    });
    const job = await eventually(
      () => agents.jobs.get(text) ?? assert.fail(`The agent never got "${text}".`),
    );
    return Object.assign(job, { taskId: command.taskId, commandId: command.id });
  }).then(async (jobs) => {
    const delivered = async ({ commandId }) =>
      assert.equal((await api("GET", `/commands/${commandId}`)).status, "succeeded");
    await inParallel(Math.min(count, 50), 4, (at) => eventually(() => delivered(jobs.at(-1 - at))));
    return jobs;
  });
}

/** A message, its delivery and the agent's first snapshot. */
const OPENING_EVENTS = 3;

/** No figure counts unless every chunk is in the ledger, once, and the task reads as the agent wrote it. */
export function checkWhole({ api, pool }, jobs, otherEvents) {
  return inParallel(jobs.length, 4, async (at) => {
    const { taskId, text, chunks } = jobs[at];
    const task = await api("GET", `/tasks/${taskId}`);
    assert.equal(task.artifacts.flatMap(({ parts }) => parts.map((part) => part.text)).join(""), text);
    const ledger = await pool?.query("select count(*)::int from task_events where task_id = $1", [taskId]);
    assert.equal(ledger?.rows[0].count ?? task.eventCount, OPENING_EVENTS + chunks + otherEvents);
  });
}
