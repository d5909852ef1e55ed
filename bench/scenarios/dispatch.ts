import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { clockOffset, COMMITTED_AT, noteCommitTimes } from "../support/clock";
import { inParallel, interleave, median, ratios } from "../support/measure";
import { startRig } from "../support/rig";

/** Long enough for one command to be over before the next, and so to meet a worker that sleeps. */
const GAP_MS = 60;

/** From a command's commit until the agent has it, against graphile-worker making the same POST. */
export async function run(stage) {
  await noteCommitTimes(stage);
  const { store, taskbay, agents, agentIds } = await startRig(stage);
  const { pool } = store;
  await startGraphile(stage, store);
  await pool.query("create table plain_commands (id uuid primary key)");

  /** `commit` gives the FROM and WHERE of a row that it wrote with the command. */
  async function medianDelay(commit) {
    const offset = await clockOffset(store);
    const delays = await inParallel(stage.size(100, 2), 1, async () => {
      const text = `Report ${randomUUID()}`;
      const arrival = once(agents, "message", { signal: AbortSignal.timeout(30_000) });
      const [row, [job, receivedAt]] = await Promise.all([
        commit(text),
        arrival.then(([job]) => [job, performance.now()]),
      ]);
      assert.deepEqual(
        job.history.map(({ parts }) => parts),
        [[{ text }]],
      );
      await sleep(GAP_MS / 2);
      job.enter("COMPLETED");
      const [{ at }] = (await pool.query(`select ${COMMITTED_AT} as at from ${row}`)).rows;
      await sleep(GAP_MS / 2);
      return receivedAt + offset - at;
    });
    return median(delays);
  }

  const got = await interleave(stage, {
    taskbay: () =>
      medianDelay(async (text) => {
        const { command } = await taskbay.api("POST", "/tasks", { agentId: agentIds[0], parts: [{ text }] });
        return `task_events where task_id = '${command.taskId}' and event_kind = 'message.recorded'`;
      }),
    graphile: () =>
      medianDelay(async (text) => {
        const messageId = randomUUID();
        const params = { message: { messageId, role: "ROLE_USER", parts: [{ text }] }, configuration: {} };
        const call = {
          url: new URL("rpc", agents.cardUrl("agent-1")),
          headers: { "content-type": "application/json", accept: "text/event-stream", "a2a-version": "1.0" },
          body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "SendStreamingMessage", params }),
        };
        await pool.query(
          "with noted as (insert into plain_commands values ($1)) select graphile_worker.add_job('post', $2)",
          [messageId, JSON.stringify(call)],
        );
        return `plain_commands where id = '${messageId}'`;
      }),
  });
  assert.equal(agents.calls.SendStreamingMessage, agents.jobs.size, "Nothing was sent twice.");
  return [
    { what: "Commit to agent: Taskbay", samples: got.taskbay, unit: "ms" },
    { what: "Commit to agent: graphile-worker", samples: got.graphile, unit: "ms" },
    { what: "Against graphile-worker", samples: ratios(got.taskbay, got.graphile), unit: "x", atMost: 2 },
  ];
}

async function startGraphile(stage, { url }) {
  const child = fork(new URL("../support/graphile-worker.ts", import.meta.url), [url]);
  const exited = once(child, "exit");
  stage.defer(() => (child.kill("SIGKILL"), exited));
  await once(child, "message", { signal: AbortSignal.timeout(60_000) });
}
