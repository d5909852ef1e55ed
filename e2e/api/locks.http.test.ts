import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { findPgBouncer } from "../../scripts/find-tools.mjs";
import { startServer } from "../support/command";
import { runDesk } from "../support/desk";
import { expectProblem } from "../support/http";
import { startPgBouncer } from "../support/postgres";
import { ScriptedAgent } from "../support/scripted-agent";
import { newStore } from "../support/store";

const ROUTES = ["directly", ...(findPgBouncer() ? ["through PgBouncer"] : [])];

test.each(ROUTES)("a locked row or table holds up only what needs it, %s", async (route) => {
  const store = await newStore();
  const bouncer = route !== "directly" && (await startPgBouncer(store.A2A_DATABASE_URL, 4));
  const settings = {
    ...store,
    A2A_DATABASE_TIMEOUT_SECONDS: "6",
    ...(bouncer && { A2A_DATABASE_URL: bouncer.url }),
  };
  const agent = runDesk(new ScriptedAgent());
  const [server, outsider] = await Promise.all([
    startServer(settings),
    new pg.Client(store.A2A_DATABASE_URL).connect(),
    agent.start(),
  ]);
  onTestFinished(() =>
    Promise.all([server.crash(), outsider.end(), agent.stop(), bouncer && bouncer.stop()]),
  );
  const agentId = (await server.api("POST", "/agents", { cardUrl: agent.cardUrl })).body.id;
  const read = async (path) => (await server.api("GET", path)).body;
  const requestOf = async (text) => {
    const { task } = (await server.api("POST", "/tasks", { agentId, parts: [{ text }] })).body;
    await expect.poll(async () => (await read(`/approvals?taskId=${task.id}`)).items).toHaveLength(1);
    return (await read(`/approvals?taskId=${task.id}`)).items[0];
  };
  const approve = ({ id, revision, digest }) =>
    server.api("POST", `/approvals/${id}/decisions`, { outcome: "approve", revision, digest });
  const completes = ({ taskId }) =>
    expect.poll(() => read(`/tasks/${taskId}`)).toMatchObject({ state: "TASK_STATE_COMPLETED" });
  const blocked = await requestOf("Approve the locked one");

  await outsider.query(`begin; select from tasks where id = '${blocked.taskId}' for update`);
  const waiting = Array.from({ length: 50 }, () => approve(blocked));
  const other = await requestOf("Approve another");
  expect((await approve(other)).status).toBe(201);
  await completes(other);
  expect((await fetch(`${server.url}/api/health`)).status).toBe(200);
  for (const refused of await Promise.all(waiting)) {
    expectProblem(refused, 503, "unavailable");
    expect([refused.body.detail, refused.headers.get("retry-after")]).toEqual([
      expect.stringContaining("locked"),
      "3",
    ]);
  }
  expect(await read(`/approvals/${blocked.id}`)).toMatchObject({ status: "pending", decisions: [] });

  // This list is read outside a transaction, where no lock has a limit of its own.
  await outsider.query("lock table approval_policies");
  expectProblem(await server.api("GET", "/approval-policies"), 503, "unavailable");
  const left = "select from pg_locks where relation = 'approval_policies'::regclass and not granted";
  expect((await outsider.query(left)).rowCount).toBe(0);

  await outsider.query("rollback");
  expect((await approve(blocked)).status).toBe(201);
  await completes(blocked);
  expect(agent.got("send")).toHaveLength(4);
});
