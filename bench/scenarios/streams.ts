import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../../e2e/support/eventually";
import { clockOffset, COMMITTED_AT, noteCommitTimes } from "../support/clock";
import { percentile } from "../support/measure";
import { startRig } from "../support/rig";
import { checkWhole, startTasks } from "../support/tasks";
import { cpuMs, megabytes, postmasterPid } from "../support/usage";

/** One worker holds many open streams, each of which brings a chunk every five seconds. */
export async function run(stage) {
  const [count, everyMs, roundMs] = stage.size([10_000, 5000, 20_000], [10, 200, 300]);
  await noteCommitTimes(stage);
  const { store, taskbay, agents, agentIds } = await startRig(stage, "postgres", stage.size(20, 1));
  const pids = [taskbay.worker.pid, await postmasterPid(store)];

  // Each chunk says when it was written.
  const offset = await clockOffset(store);
  const now = () => performance.now() + offset;
  const timers = [];
  const hush = () => timers.splice(0).forEach(clearInterval);
  stage.defer(hush);
  const speakEvery = (ms, job) => {
    const speak = () => job.say(`${now().toFixed(1)} `);
    timers.push(setTimeout(() => (speak(), timers.push(setInterval(speak, ms))), Math.random() * ms));
  };
  // Until all are open, they say just enough for Taskbay not to ask whether they have stalled.
  agents.on("message", (job) => speakEvery(1.7 * everyMs, job));
  const jobs = await startTasks(taskbay, agents, agentIds, count);
  hush();
  for (const job of jobs) speakEvery(everyMs, job);
  await sleep(roundMs);

  const rounds = [];
  while (rounds.length < stage.rounds) {
    const [from, used] = [now(), pids.map(cpuMs)];
    await sleep(roundMs);
    rounds.push({ from, to: now(), cpu: pids.map((pid, at) => (100 * (cpuMs(pid) - used[at])) / roundMs) });
  }
  hush();
  assert.equal(jobs.filter(({ stream }) => stream).length, count, "Every stream is still open.");
  assert.equal(agents.calls.SubscribeToTask, undefined, "No stream was opened a second time.");
  const peak = megabytes(taskbay.worker.pid, "VmHWM");

  const chunks = `task_events where event_kind = 'artifact.update'`;
  const sent = jobs.reduce((sum, job) => sum + job.chunks, 0);
  await eventually(async () =>
    assert.equal((await store.pool.query(`select count(*)::int from ${chunks}`)).rows[0].count, sent),
  );
  const { rows } = await store.pool.query(`
    select (payload_json #>> '{event,artifactUpdate,artifact,parts,0,text}')::float8 as written, ${COMMITTED_AT} as committed
    from ${chunks}`);
  const delays = rounds.map(({ from, to }) =>
    rows
      .filter(({ written }) => written >= from && written < to)
      .map(({ written, committed }) => committed - written),
  );
  // A stream that is silent for long has Taskbay ask about its task.
  for (const job of jobs) job.enter("COMPLETED");
  await eventually(async () =>
    assert.deepEqual((await taskbay.api("GET", "/tasks?status=open&limit=1")).items, []),
  );
  await checkWhole(taskbay, jobs, 1);

  const percentiles = (share) => delays.map((all) => percentile(all, share));
  return [
    { what: "Events", samples: delays.map(({ length }) => (1000 * length) / roundMs), unit: "events/s" },
    { what: "Event to commit, median", samples: percentiles(0.5), unit: "ms" },
    { what: "Event to commit, p99", samples: percentiles(0.99), unit: "ms", atMost: 150 },
    { what: "The worker's memory at its peak", samples: [peak], unit: "MB", atMost: 500 },
    { what: "The worker's processor time", samples: rounds.map(({ cpu }) => cpu[0]), unit: "% of a core" },
    { what: "PostgreSQL's processor time", samples: rounds.map(({ cpu }) => cpu[1]), unit: "% of a core" },
  ];
}
