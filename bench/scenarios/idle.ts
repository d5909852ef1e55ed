import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../../e2e/support/eventually";
import { says } from "../../e2e/support/wire";
import { quiet } from "../support/quiet";
import { startRig } from "../support/rig";
import { startTasks } from "../support/tasks";
import { cpuMs, megabytes, postmasterPid } from "../support/usage";

/** Ten minutes in which nobody does anything, while many tasks wait for an answer. */
export async function run(stage) {
  const [count, roundMs] = stage.size([10_000, 120_000], [4, 300]);
  const { store, taskbay, agents, agentIds } = await startRig(stage, "postgres", stage.size(20, 2));
  const waiting = async () =>
    (await store.pool.query("select count(*)::int from tasks where waits_for = 'question'")).rows[0].count;

  agents.on("message", (job) => job.enter("INPUT_REQUIRED", says(randomUUID(), "Which region?")));
  await startTasks(taskbay, agents, agentIds, count);
  await eventually(async () => assert.equal(await waiting(), count));
  await age(store);
  if (!stage.smoke) await quiet(store);
  // Sweeps look a minute back, and PostgreSQL tidies up after so many writes.
  await sleep(roundMs);

  const pids = { web: taskbay.web.pid, worker: taskbay.worker.pid, postgres: await postmasterPid(store) };
  const read = () => ({
    ...Object.fromEntries(Object.entries(pids).map(([name, pid]) => [name, cpuMs(pid)])),
    asked: (agents.calls.GetTask ?? 0) + (agents.calls.ListTasks ?? 0),
    memory: megabytes(pids.web) + megabytes(pids.worker),
  });
  const readings = [read()];
  while (readings.length <= stage.rounds) readings.push(await sleep(roundMs).then(read));
  assert.equal(await waiting(), count);

  const perSecond = (...names) =>
    readings
      .slice(1)
      .map(
        (after, at) =>
          names.reduce((sum, name) => sum + after[name] - readings[at][name], 0) / (roundMs / 1000),
      );
  const cpu = (...names) => ({ samples: perSecond(...names).map((ms) => ms / 10), unit: "% of a core" });
  const all = cpu("web", "worker", "postgres");
  const mean = all.samples.reduce((sum, share) => sum + share) / stage.rounds;
  return [
    { what: "Web, worker and PostgreSQL, over the whole time", ...all, samples: [mean], atMost: 2 },
    { what: "The same, round by round", ...all },
    { what: "Of that, PostgreSQL", ...cpu("postgres") },
    { what: "Calls to agents", samples: perSecond("asked"), unit: "a second" },
    { what: "Memory of web and worker", samples: readings.map(({ memory }) => memory), unit: "MB" },
    {
      what: "Its growth",
      samples: [(100 * readings.at(-1).memory) / readings[0].memory - 100],
      unit: "%",
      atMost: 5,
    },
  ];
}

/**
 * A task that has only just paused is polled often. To stand for days of waiting, one is made to look long polled,
 * and the next polls of all are spread evenly over the time that Taskbay then gives it.
 */
async function age({ pool }) {
  const atRest = "select from task_subscriptions where lease_owner is not null or not paced";
  await pool.query(
    "update task_subscriptions set attempts = 100, paced = true, turn_at = null, available_at = now() + interval '1 day'",
  );
  await eventually(async () => assert.equal((await pool.query(atRest)).rowCount, 0));
  await pool.query(
    "update task_subscriptions set attempts = 100, turn_at = null, available_at = now() + interval '1 day'",
  );
  // The turns that they had booked are gone.
  await pool.query("delete from poll_budgets");
  const [{ id }] = (
    await pool.query(
      "update task_subscriptions set available_at = now() where id = (select id from task_subscriptions limit 1) returning id",
    )
  ).rows;
  const polled =
    "select (available_at - now())::text as period from task_subscriptions where id = $1 and attempts > 100 and lease_owner is null and turn_at is null";
  const period = await eventually(async () => (await pool.query(polled, [id])).rows[0].period);
  await pool.query(
    `update task_subscriptions s set available_at = now() + $1::interval * spread.share
    from (select id, cume_dist() over (order by id) as share from task_subscriptions) spread where s.id = spread.id`,
    [period],
  );
}
