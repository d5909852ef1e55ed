import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../../e2e/support/eventually";
import { askQuestions, watchIdle } from "../support/idle";
import { quiet } from "../support/quiet";
import { startRig } from "../support/rig";
import { postmasterPid } from "../support/usage";

/** Ten minutes in which nobody does anything, while many tasks wait for an answer. */
export async function run(stage) {
  const [count, roundMs] = stage.size([10_000, 120_000], [4, 300]);
  const rig = await startRig(stage, "postgres", stage.size(20, 2));
  const { store, taskbay } = rig;
  const waiting = async () =>
    (await store.pool.query("select count(*)::int from tasks where waits_for = 'question'")).rows[0].count;

  await askQuestions(rig, count);
  await eventually(async () => assert.equal(await waiting(), count));
  await age(store);
  if (!stage.smoke) await quiet(store);
  // Sweeps look a minute back, and PostgreSQL tidies up after so many writes.
  await sleep(roundMs);

  const processes = {
    web: taskbay.web.pid,
    worker: taskbay.worker.pid,
    PostgreSQL: await postmasterPid(store),
  };
  const figures = await watchIdle(stage, rig, processes, roundMs, { cpu: 2, growth: 5 });
  assert.equal(await waiting(), count);
  return figures;
}

/**
 * A task that has only just paused is polled often. To stand for days of waiting, one is made to look long polled,
 * and the next polls of all are spread evenly over the minutes that Taskbay then gives it.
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
    `update task_subscriptions s set available_at = date_bin('1 minute', now() + $1::interval * spread.share, 'epoch')
    from (select id, cume_dist() over (order by id) as share from task_subscriptions) spread where s.id = spread.id`,
    [period],
  );
}
