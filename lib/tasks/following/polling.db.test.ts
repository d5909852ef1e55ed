import { describe, expect, test } from "vitest";
import { runUntil } from "@/e2e/support/drain";
import { extensionPause } from "@/e2e/support/pauses";
import { refusal } from "@/e2e/support/tasks";
import { openWithTeams } from "@/e2e/support/team";
import { says, task as remote } from "@/e2e/support/wire";
import { updateAgent } from "@/lib/agents";
import { assignTask } from "@/lib/ownership";
import { db, only, sql, transaction } from "@/lib/platform/db";
import { wake } from "@/lib/platform/leases";
import { LIMITS } from "@/lib/platform/limits";
import { abandonTask, listRemoteTasks, listTasks, rebuildTask, relatedTasks, trackTask } from "@/lib/tasks";
import { scheduleSweep, SWEEPS } from "./cursors";
import { pollNow } from "./subscriptions";

// A turn for a waiting task comes every 1,000 s, and for a running one every 125 s.
const bay = openWithTeams({ settings: { A2A_POLLS_PER_SECOND: "0.01" } });

const rows = (query, wanted) =>
  runUntil(async () => {
    const found = await db().query(query);
    expect(found).toMatchObject(wanted);
    return found;
  });
const sweepOf = (agent) => sql`select * from sync_cursors where agent_id = ${agent.id} and resource_key = ''`;

/** Resolves once the agent's sweep has run again. */
async function sweep(agent) {
  await rows(sweepOf(agent), [{ leaseOwner: null }]);
  await transaction((tx) => wake(tx, SWEEPS, sql`agent_id = ${agent.id} and resource_key = ''`));
  return only(
    await rows(sql`${sweepOf(agent)} and coalesce(available_at > now() + interval '5 s', true)`, [
      { leaseOwner: null },
    ]),
  );
}

/** An agent with many tasks, which it lists two to a page. */
async function listing() {
  const desk = await bay.desk();
  desk.on.list = (call) => {
    const [all, from] = [[...desk.tasks.values()], Number(call.params.pageToken ?? 0)];
    const nextPageToken = from + 2 < all.length ? String(from + 2) : "";
    call.answer({ tasks: all.slice(from, from + 2), nextPageToken, totalSize: all.length });
  };
  desk.elsewhere = (id, state, more) => {
    const history = [
      { messageId: `m-${id}`, role: "ROLE_USER", parts: [{ text: `About ${id}` }], ...more?.first },
    ];
    desk.tasks.set(id, remote(state, { id, contextId: id, history, ...more }));
  };
  desk.titles = async () =>
    (await listTasks(bay.admin, { agentId: desk.id, limit: 9 })).items.map(({ title }) => title).sort();
  return desk;
}

describe("polling", () => {
  test("gives an agent's tasks turns in a line, and running ones a line of their own", async () => {
    const desk = await bay.desk();
    for (const text of ["Ask", "Ask", "Ask", "Run"]) await desk.task(bay.admin, text);
    const turns = await rows(
      sql`select extract(epoch from s.turn_at)::float8 as at from task_subscriptions s join tasks t on t.id = s.task_id
        where t.agent_id = ${desk.id} and s.turn_at is not null order by s.turn_at`,
      [{}, {}, {}, {}],
    );
    const [running, ...waiting] = turns.map(({ at }) => at);
    expect([waiting[1] - waiting[0], waiting[2] - waiting[1]].map(Math.round)).toEqual([1000, 1000]);
    expect(waiting[0] - running).toBeGreaterThan(800);
    expect(desk.got("get")).toHaveLength(4);

    for (const { id } of (await listTasks(bay.admin, { agentId: desk.id, limit: 9 })).items)
      await abandonTask(bay.admin, id);
    await db().query(
      sql`update poll_budgets set recounted_at = now() - interval '61 s' where id = ${desk.id}`,
    );
    const id = await desk.task(bay.admin, "Ask");
    await rows(
      sql`select turn_at < now() + interval '1001 s' as first from task_subscriptions where task_id = ${id}`,
      [{ first: true }],
    );
  });

  test("leaves the whole agent alone for as long as Retry-After says", async () => {
    const desk = await bay.desk();
    const [one, other] = [await desk.task(bay.admin, "Run"), await desk.task(bay.admin, "Run")];
    const subscription = (id, which) =>
      rows(sql`select from task_subscriptions where task_id = ${id} and ${which}`, [{}]);
    for (const id of [one, other]) await subscription(id, sql`turn_at is not null`);
    desk.on.get = (call) => call.respond(429, "", { "retry-after": "1800" });
    for (const id of [one, other]) {
      await transaction((tx) => pollNow(tx, { id }));
      await subscription(id, sql`available_at > now() + interval '1700 s'`);
    }
    expect(desk.got("get")).toHaveLength(3);
  });

  test("remembers that GetTask and ListTasks are refused", async () => {
    const { agent, task } = await bay.answered("INPUT_REQUIRED", { streaming: false });
    const inLine = () =>
      rows(
        sql`select from task_subscriptions where task_id = ${task.id} and turn_at > now() and lease_owner is null`,
        [{}],
      );
    await inLine();
    agent.on.get = (call) => call.refuse(-32601);
    await transaction((tx) => pollNow(tx, task));
    await rows(sql`select status from sync_cursors where resource_key = ${task.id}`, [
      { status: "unsupported" },
    ]);
    await inLine();
    await db().query(
      sql`update task_subscriptions set turn_at = now(), available_at = now() where task_id = ${task.id}`,
    );
    await inLine();
    expect(agent.got("get")).toHaveLength(2);

    expect((await sweep(agent)).status).toBe("unsupported");
    await scheduleSweep(db(), { organizationId: task.organizationId, agentId: agent.id, tenant: "" });
    await rows(sweepOf(agent), [{ status: "unsupported", availableAt: null }]);
  });

  test("a sweep finds, on any page, the waiting task that went on, and stops when none waits", async () => {
    const desk = await listing();
    for (const id of ["a", "b"]) desk.elsewhere(id, "WORKING");
    const task = bay.handle(await desk.task(bay.admin, "Connect"));
    await rows(sql`select from task_subscriptions where task_id = ${task.id} and turn_at is not null`, [{}]);
    const { remoteTaskId: id } = await task.view();
    const timestamp = "2026-01-02T03:04:05.000Z";
    desk.tasks.set(id, { id, contextId: id, status: { state: "TASK_STATE_COMPLETED", timestamp } });
    expect((await sweep(desk)).watermark).toEqual(new Date(timestamp));
    await task.until("COMPLETED");
    expect((await sweep(desk)).status).toBe("stopped");
    expect(await desk.titles()).toEqual(["Connect"]);
  });

  test("what an agent changed long ago is listed twice, and then no more", async () => {
    const desk = await listing();
    await desk.task(bay.admin, "Ask");
    const timestamp = "2026-01-02T03:04:05.000Z";
    desk.tasks.set("old", {
      id: "old",
      contextId: "old",
      status: { state: "TASK_STATE_COMPLETED", timestamp },
    });
    for (let passes = 0; passes < 3; passes++) await sweep(desk);
    expect(
      desk
        .got("list")
        .slice(1, 3)
        .map(({ params }) => params.statusTimestampAfter),
    ).toEqual(["2026-01-02T03:03:05.000Z", "2026-01-02T03:04:05.001Z"]);
  });

  test("a sweep that fails ends the long wait of the tasks that counted on it", async () => {
    const desk = await listing();
    const id = await desk.task(bay.admin, "Ask");
    const subscription = (which) =>
      rows(sql`select from task_subscriptions where task_id = ${id} and ${which}`, [{}]);
    await subscription(sql`turn_at is not null and lease_owner is null`);
    await db().query(sql`
      update task_subscriptions set turn_at = null, available_at = now() + interval '11 hours' where task_id = ${id}`);
    desk.on.list = (call) => call.respond(503);
    await sweep(desk);
    await subscription(sql`available_at < now() + interval '3 minutes'`);
  });

  test.each([
    ["with news", 0, false, [20, 30]],
    ["with none for an hour", 3600, false, [80, 151]],
    ["whose tasks are adopted", 3600, true, [20, 30]],
  ])("an agent %s is swept again in its time", async (_, quietSeconds, adoptsTasks, [least, most]) => {
    const desk = await listing();
    await desk.task(bay.admin, "Ask");
    await updateAgent(bay.admin, desk.id, { adoptsTasks });
    const timestamp = new Date(Date.now() - quietSeconds * 1000).toISOString();
    desk.tasks.set("old", {
      id: "old",
      contextId: "old",
      status: { state: "TASK_STATE_COMPLETED", timestamp },
    });
    const before = Date.now();
    const { availableAt } = await sweep(desk);
    expect(availableAt - before).toBeGreaterThan(least * 1000);
    expect(availableAt - Date.now()).toBeLessThanOrEqual(most * 1000);
  });
});

describe("a task that was started elsewhere", () => {
  test("is listed and tracked by an administrator, once, and its approval works as usual", async () => {
    const desk = await listing();
    for (const id of ["a", "b"]) desk.elsewhere(id, "COMPLETED");
    desk.elsewhere("c", "INPUT_REQUIRED", extensionPause());
    const track = (remoteTaskId, actor = bay.admin) => trackTask(actor, desk.id, { remoteTaskId });
    const tracked = await Promise.all([track("c"), track("c")]);
    expect(tracked.map(({ created }) => created).sort()).toEqual([false, true]);
    const task = bay.handle(tracked[0].id);

    const { next } = await listRemoteTasks(bay.admin, desk.id, { limit: 2 });
    expect(await listRemoteTasks(bay.admin, desk.id, { limit: 2, cursor: next })).toMatchObject({
      items: [{ remoteTaskId: "c", title: "About c", taskId: task.id }],
      next: null,
    });
    expect([await refusal(track("z")), await refusal(track("a", await desk.member("Ana")))]).toEqual([
      "not_found",
      "forbidden",
    ]);

    const approval = await bay.requests(task, "pending");
    await bay.decide(approval, "approve");
    await task.until({ state: "TASK_STATE_COMPLETED", imported: true });
    await rebuildTask(bay.admin, task.id);
    await task.until({ title: "About c" });
    expect([(await task.events())[0].source, (await task.facts())[0]]).toEqual(["import", "task.imported"]);
  });

  test("is not taken for new while it may be one that Taskbay is sending", async () => {
    const desk = await listing();
    desk.on.send = null;
    const task = await bay.start(desk);
    const call = await desk.next("send");
    desk.elsewhere("ours", "WORKING", { first: { messageId: call.message.messageId } });
    desk.elsewhere("theirs", "WORKING");
    desk.on.list = (one) => one.respond(503);
    const track = (remoteTaskId) => refusal(trackTask(bay.admin, desk.id, { remoteTaskId }));
    expect(await track("theirs")).toBe("send_pending");
    call.drop();
    await task.command("uncertain");
    expect([await track("ours"), await track("theirs")]).toEqual(["send_pending", "accepted"]);
  });

  test("is adopted if it is open, up to the cap", async () => {
    const desk = await listing();
    await db().query(sql`
      insert into tasks (id, organization_id, agent_id, tenant, projection_version, imported, title, terminal_at)
      select md5(${desk.id}::text || n)::uuid, ${bay.admin.organizationId}, ${desk.id}, '', 2, true, '', now()
      from generate_series(3, ${LIMITS.adoptedPerDay}::int) n`);
    desk.elsewhere("done", "COMPLETED");
    for (const id of ["a", "b", "c"]) desk.elsewhere(id, "WORKING");
    const adopted = sql`select title from tasks where agent_id = ${desk.id} and title <> '' order by title`;
    await updateAgent(bay.admin, desk.id, { adoptsTasks: true });
    await sweep(desk);
    await rows(adopted, [{ title: "About a" }, { title: "About b" }]);
    await db().query(
      sql`update tasks set created_at = now() - interval '2 days', version = version + 1 where agent_id = ${desk.id}`,
    );
    await sweep(desk);
    await rows(adopted, [{}, {}, { title: "About c" }]);
  });

  test("is adopted past one that the agent cannot show, and only in the card's tenant", async () => {
    const desk = await listing();
    for (const id of ["broken", "sound"]) desk.elsewhere(id, "WORKING");
    const { get } = desk.on;
    desk.on.get = (call) => (call.params.id === "broken" ? call.refuse(-32603) : get(call));
    await updateAgent(bay.admin, desk.id, { adoptsTasks: true });
    await sweep(desk);
    expect(await desk.titles()).toEqual(["About sound"]);

    await scheduleSweep(db(), {
      organizationId: bay.admin.organizationId,
      agentId: desk.id,
      tenant: "other",
    });
    await transaction((tx) => wake(tx, SWEEPS, sql`agent_id = ${desk.id} and tenant = 'other'`));
    await rows(sql`${sweepOf(desk)} and tenant = 'other'`, [{ status: "stopped" }]);
    expect(await desk.titles()).toEqual(["About sound"]);
  });

  test("shows the tasks that it refers to and those of its context, each behind its own grant", async () => {
    const [desk, far] = [await listing(), await listing()];
    const uuid = crypto.randomUUID();
    for (const id of ["7", uuid]) far.elsewhere(id, "WORKING");
    desk.elsewhere("7", "WORKING");
    desk.elsewhere("sibling", "WORKING", { contextId: "main" });
    desk.elsewhere("main", "WORKING", {
      message: { ...says("r", "See these"), referenceTaskIds: ["7", uuid, "unknown"] },
    });
    const track = async (agent, remoteTaskId) => (await trackTask(bay.admin, agent.id, { remoteTaskId })).id;
    const [main, seven] = [await track(desk, "main"), await track(desk, "7")];
    await Promise.all([track(desk, "sibling"), track(far, "7"), track(far, uuid)]);
    const related = async (actor, id) =>
      Object.values(await relatedTasks(actor, id)).map((tasks) =>
        tasks.map(({ remoteTaskId }) => remoteTaskId).sort(),
      );

    expect(await related(bay.admin, main)).toEqual([["7", uuid].sort(), [], ["sibling"]]);
    expect(await related(bay.admin, seven)).toEqual([[], ["main"], []]);
    expect(await related(await desk.member("Ana"), main)).toEqual([["7"], [], ["sibling"]]);
    const narrow = await desk.member("Ben", "operate", { ownTasksOnly: true });
    await assignTask(bay.admin, main, narrow.membershipId);
    expect(await related(narrow, main)).toEqual([[], [], []]);
  });
});
