import pg from "pg";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { drain, runUntil } from "@/e2e/support/drain";
import { openWithAgents, refusal } from "@/e2e/support/tasks";
import { chunk, status, task as remote } from "@/e2e/support/wire";
import { updateAgent } from "@/lib/agents";
import { db, sql, transaction } from "@/lib/platform/db";
import { outageOf } from "@/lib/platform/outage";
import { ingest } from "./ledger/ingest";

describe("while a row is locked from outside", () => {
  const bay = openWithAgents({ settings: { A2A_DATABASE_TIMEOUT_SECONDS: "3", A2A_LOG_LEVEL: "silent" } });
  beforeAll(() => void (bay.taskbay.database.serving = true));

  /** Returns the way to unlock. */
  async function lock(row) {
    const outsider = await new pg.Client(bay.config.databaseUrl).connect();
    onTestFinished(() => outsider.end());
    await outsider.query(`begin; select from ${row} for update`);
    return () => outsider.query("rollback");
  }
  /** A cancel is refused only once the time for a lock is up. */
  const timeRunsOut = async (task) => expect(await refusal(task.cancel(bay.admin))).toBe("unavailable");

  test.each([
    ["tasks", "id"],
    ["task_projections", "task_id"],
  ])("in %s, other streams go on, and the task's own events are kept in order", async (table, column) => {
    const [stuck, free] = await Promise.all([bay.answered("WORKING"), bay.answered("WORKING")]);
    const unlock = await lock(`${table} where ${column} = '${stuck.task.id}'`);
    for (const { call } of [stuck, free])
      call.stream(
        status("WORKING", { messageId: "m", role: "ROLE_AGENT", parts: [{ text: "Busy" }] }),
        chunk("a"),
        chunk("b"),
      );
    await free.task.until({ text: "ab" });
    const poll = await stuck.task.observation({ task: remote("WORKING") }, { source: "reconcile" });
    const polled = refusal(ingest(poll));
    for (const { call } of [stuck, free]) call.stream(chunk("c"), status("COMPLETED"));
    await free.task.until({ text: "abc", state: "TASK_STATE_COMPLETED" });
    expect(await polled).toBe("unavailable");

    await unlock();
    await stuck.task.until({ text: "abc", state: "TASK_STATE_COMPLETED" });
  });

  test("an agent's answer is kept for longer than a lock is waited for", async () => {
    const { agent, task, call } = await bay.sent({ streaming: false });
    const unlock = await lock(`tasks where id = '${task.id}'`);
    call.answer({ task: remote("COMPLETED", { text: "Paid" }) });
    await timeRunsOut(task);
    await timeRunsOut(task);

    await unlock();
    await task.until({ text: "Paid", commands: [{ status: "succeeded" }] });
    expect(agent.got("send")).toHaveLength(1);
  });

  test("enabling the agent reaches its other tasks, and that one afterwards", async () => {
    const { agent, task } = await bay.answered("INPUT_REQUIRED", { streaming: false });
    const other = await bay.start(agent);
    (await agent.next("send")).answer({ task: agent.task });
    await other.until("INPUT_REQUIRED");
    const followed = async () =>
      (
        await db().query(sql`
          select task_id from task_subscriptions where task_id in (${task.id}, ${other.id}) and status <> 'stopped'`)
      ).map(({ taskId }) => taskId);

    await updateAgent(bay.admin, agent.id, { enabled: false });
    const busy = sql`select from outbox_messages where aggregate_id = ${agent.id} and status <> 'processed'`;
    await drain();
    expect(await db().query(busy)).toEqual([]);
    const unlock = await lock(`tasks where id = '${task.id}'`);
    await updateAgent(bay.admin, agent.id, { enabled: true });
    await runUntil(async () => expect(await followed()).toEqual([other.id]));
    await unlock();
    await runUntil(async () => expect(await followed()).toHaveLength(2));
  });

  test("a statement that ends well only because it was cancelled, as a commit that awaits a standby, fails", async () => {
    const swallowsCancel = sql`do $$ begin perform pg_sleep(20); exception when query_canceled then null; end $$`;
    expect(await db().query(swallowsCancel).catch(outageOf)).toMatchObject({ code: "unavailable" });
  });

  test("a process that does not serve, such as a backup, waits for as long as it takes", async () => {
    bay.taskbay.database.serving = false;
    onTestFinished(() => void (bay.taskbay.database.serving = true));
    const limits = sql`select current_setting('lock_timeout') as lock, pg_sleep(3.2)::text as slept`;
    expect(await transaction((tx) => tx.query(limits))).toEqual([{ lock: "0", slept: "" }]);
  });
});
