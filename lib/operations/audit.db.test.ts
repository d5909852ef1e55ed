import { beforeAll, describe, expect, test } from "vitest";
import { granted, newMember } from "@/e2e/support/members";
import { openWithAgents, refusal } from "@/e2e/support/tasks";
import { chunk, says, status, task as remoteTask } from "@/e2e/support/wire";
import { createTeam, createToken } from "@/lib/access";
import { auditEventQuerySchema } from "@/lib/audit";
import { db, sql, transaction } from "@/lib/platform/db";
import { parseInput } from "@/lib/platform/input";
import { abandonTask, startTask } from "@/lib/tasks";
import { append, appendLocal } from "@/lib/tasks/ledger/append";
import { rebuildTask } from "@/lib/tasks/projection/rebuild";
import * as audit from "./audit";

const bay = openWithAgents({ worker: false });

const page = async (actor, query = {}) =>
  audit.listAuditEvents(actor, parseInput(auditEventQuerySchema, query));
const list = async (actor, query) => (await page(actor, query)).items;
const sentences = async (query) =>
  (await list(bay.admin, query)).map(({ actor, summary }) => `${actor.name} ${summary}`);

async function observe(task, ...events) {
  const observations = await Promise.all(events.map((event) => task.observation(event)));
  await transaction((tx) => append(tx, observations));
}

describe("what an agent does", () => {
  let agent;
  beforeAll(async () => void (agent = await bay.connect()));

  test("is one fact for each pause and one for the end, whatever is repeated or rebuilt", async () => {
    const task = await bay.start(agent);
    const question = says("q1", "Which one?");
    const paused = { task: remoteTask("INPUT_REQUIRED", { message: question }) };
    await observe(
      task,
      { task: remoteTask("WORKING") },
      chunk("a"),
      status("INPUT_REQUIRED", question),
      paused,
    );
    await observe(task, paused);
    await observe(task, status("AUTH_REQUIRED", says("q2", "Sign in")), status("COMPLETED"));
    await observe(task, { task: remoteTask("COMPLETED") });
    await rebuildTask(bay.admin, task.id);
    expect((await sentences({ taskId: task.id })).reverse()).toEqual([
      "Local administrator started the task",
      "Scripted stopped to wait for an answer",
      "Scripted stopped to wait for a sign-in",
      "Scripted completed the task",
      "Local administrator rebuilt the task from its event log",
    ]);
  });

  test("includes losing a task, once, but not the end that a person then puts to it", async () => {
    const task = await bay.start(agent);
    const lose = () => transaction((tx) => appendLocal(tx, task, { kind: "task.lost", payload: {} }));
    await lose().then(lose);
    await abandonTask(bay.admin, task.id);
    expect(await task.facts(["agent"])).toEqual(["task.lost"]);
  });
});

describe("the trail", () => {
  let open, secret, tasks, operator, token;
  const member = (role, name) => newMember(role, bay.admin.organizationId, name);
  const taskIds = async (...args) => (await list(...args)).map(({ taskId }) => taskId);

  beforeAll(async () => {
    [open, secret] = [await bay.connect(), await bay.connect()];
    operator = await granted(await member("operator", "Olga"), open.id, "operate", { ownTasksOnly: true });
    token = await createToken(operator, operator.membershipId, {
      name: "Nightly",
      scopes: ["operate"],
      expiresInDays: 1,
    });
    const own = await startTask({ ...operator, token }, { agentId: open.id, parts: [{ text: "Mine" }] });
    tasks = { own: own.taskId, open: (await bay.start(open)).id, secret: (await bay.start(secret)).id };
  });

  test("names a person and their token as they were called at the time", async () => {
    await db().query(sql`update users set display_name = 'Renamed' where id = ${operator.userId}`);
    expect(await list(bay.admin, { taskId: tasks.own })).toMatchObject([
      { actor: { name: "Olga", tokenId: token.id, tokenName: "Nightly" }, taskTitle: "Mine" },
    ]);
    expect(await audit.listAuditActors(bay.admin)).toContainEqual({ userId: operator.userId, name: "Olga" });
  });

  test("shows a member only the facts of tasks that they may read, and no positions", async () => {
    const viewer = await member("viewer");
    expect(await list(viewer)).toEqual([]);
    await granted(viewer, open.id, "read");
    expect(await taskIds(viewer)).toEqual([tasks.open, tasks.own]);
    expect(await list(operator)).toMatchObject([{ taskId: tasks.own, position: null, hash: null }]);
    expect(await list(await granted(await member("viewer"), open.id, "read", { skillId: "other" }))).toEqual(
      [],
    );
    expect(await list(await newMember("admin"))).toEqual([]);
  });

  test("gives nothing more away through a filter or a cursor", async () => {
    const { next: cursor } = await page(bay.admin, { agentId: secret.id, limit: 1 });
    for (const query of [
      { agentId: secret.id },
      { taskId: tasks.open },
      { action: "agents" },
      { actor: bay.admin.userId },
      { cursor },
    ])
      expect(await list(operator, query)).toEqual([]);
  });

  test("keeps its export, its chain and its list of people to administrators", async () => {
    const readOnly = { ...bay.admin, token: { id: token.id, scopes: ["read"] } };
    const { listAuditEvents: _, ...guarded } = audit;
    for (const [name, call] of Object.entries(guarded))
      for (const actor of [operator, readOnly])
        expect(await refusal(call(actor, {})), name).toBe("forbidden");
    expect(await taskIds(readOnly)).not.toContain(null);
  });

  test("filters by action, kind, actor and agent, however they are typed", async () => {
    await createTeam(bay.admin, "Finance");
    expect(await sentences({ action: " Team.Created " })).toEqual([
      "Local administrator created the team Finance",
    ]);
    expect(await sentences({ action: "ACCESS" })).toEqual([
      "Olga created the token Nightly for Olga (operate)",
    ]);
    expect(await sentences({ actor: operator.userId.toUpperCase(), action: "tasks" })).toEqual([
      "Olga started the task",
    ]);
    expect(await sentences({ actor: "system", action: "operations" })).toEqual([
      "Taskbay created the organization local",
    ]);
    expect(await taskIds(bay.admin, { agentId: secret.id })).toEqual([tasks.secret, null]);
    await expect(page(bay.admin, { action: "task.begun" })).rejects.toThrow("must be an action such as");
  });

  test("filters by time, including both ends", async () => {
    const all = await list(bay.admin);
    const [from, to] = [all[4].createdAt, all[1].createdAt];
    expect(await list(bay.admin, { from, to })).toEqual(
      all.filter(({ createdAt }) => createdAt >= from && createdAt <= to),
    );
    expect(await list(bay.admin, { to: "1 March 2001" })).toEqual([]);
    await expect(page(bay.admin, { from: "2001-03-02", to: "2001-03-01" })).rejects.toThrow("comes after");
  });

  test.each([{}, { action: "tasks" }])("pages through %j without a gap or a repeat", async (filter) => {
    const seen = [];
    for (let cursor; cursor !== null;) {
      const { items, next } = await page(bay.admin, { ...filter, limit: 3, cursor });
      seen.push(...items);
      cursor = next;
    }
    expect(seen).toEqual(await list(bay.admin, filter));
  });
});
