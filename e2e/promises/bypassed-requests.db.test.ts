import { describe, expect, onTestFinished, test } from "vitest";
import { pastTriggers } from "@/e2e/support/approvals";
import { HOUR, moveClock, runUntil } from "@/e2e/support/drain";
import { serveLoopback } from "@/e2e/support/loopback";
import { newMember } from "@/e2e/support/members";
import { adkPause, extensionPause, langgraphPause, refund } from "@/e2e/support/pauses";
import { QUESTION } from "@/e2e/support/tasks";
import { openWithTeams } from "@/e2e/support/team";
import { task as remote } from "@/e2e/support/wire";
import { listApprovals } from "@/lib/approvals";
import { createChannel, listNotifications, newChannelSchema } from "@/lib/notifications";
import { sql } from "@/lib/platform/db";
import { abandonTask, cancelTask, rebuildTask } from "@/lib/tasks";
import { ingest } from "@/lib/tasks/ledger/ingest";
import { bypasses } from "@/migrations/Migration0023_Bypasses";
import { startWorker } from "@/workers/loops";

const bay = openWithTeams();

const BYPASSED = "approval.bypassed";
const MESSAGE = { kind: "send_message", text: "Go ahead" };
const YES_FROM_ELSEWHERE = {
  history: [{ messageId: "theirs", role: "ROLE_USER", parts: [{ text: "yes" }] }],
};

/** For each request of the task, oldest first, whether it is marked; and how often that was recorded and told. */
async function alarmsOf({ task }) {
  await bay.reviewed(task);
  const [told] = await bay.told(task.id, bay.admin);
  const { items } = await listApprovals(bay.admin, { taskId: task.id, limit: 50 });
  const count = (names) => names.filter((name) => name === BYPASSED).length;
  return {
    marked: items.map(({ bypassedAt }) => bypassedAt !== null).reverse(),
    recorded: count(await task.facts()),
    told: count(told),
  };
}
const ONE_ALARM = { marked: [true], recorded: 1, told: 1 };
const NO_ALARM = { marked: [false], recorded: 0, told: 0 };

async function whileStopped(work) {
  await bay.worker.stop();
  await work();
  bay.worker = await startWorker();
}

async function cancel({ agent, task }, more) {
  await cancelTask(bay.admin, task.id);
  (await agent.next("cancel")).answer((agent.task = remote("CANCELED", more)));
  await task.until("CANCELED");
}

describe("a request is answered elsewhere or dropped", () => {
  test.each([
    ["goes back to work", "WORKING", {}, "moved_on"],
    ["completes", "COMPLETED", {}, "task_ended"],
    ["fails", "FAILED", {}, "task_ended"],
    ["is cancelled by another client", "CANCELED", {}, "task_ended"],
    ["asks a question", "INPUT_REQUIRED", { message: QUESTION }, "moved_on"],
  ])("when the agent %s", async (_, state, more, lapse) => {
    const held = await bay.pending(adkPause());
    await bay.moveOn(held, state, more);
    await bay.until(held.approval, { status: "superseded", lapse });
    expect(await alarmsOf(held)).toEqual(ONE_ALARM);
  });

  test.each([
    ["another action", adkPause([refund(900, "call2")], "p2")],
    ["the same call under another ID", adkPause([refund(40, "call2")], "p2")],
    ["the same, after another client's message", { ...adkPause([refund()], "p2"), ...YES_FROM_ELSEWHERE }],
  ])("when the agent proposes %s", async (_, pause) => {
    const held = await bay.pending(adkPause());
    await moveClock(1000);
    await bay.moveOn(held, "INPUT_REQUIRED", pause);
    await bay.requests(held.task, "pending", "superseded");
    expect(await alarmsOf(held)).toEqual({ ...ONE_ALARM, marked: [true, false] });
  });

  test("part-way to its quorum, and only once whatever follows", async () => {
    const held = await bay.pending(adkPause(), { requiredApprovals: 2 });
    await bay.decide(held.approval, "approve");
    for (const state of ["WORKING", "COMPLETED"]) {
      await bay.moveOn(held, state);
      await held.task.until(state);
    }
    await rebuildTask(bay.admin, held.task.id);
    expect(await alarmsOf(held)).toEqual(ONE_ALARM);
  });

  test.each([
    ["approved", ({ approval }) => bay.decide(approval, "approve")],
    ["rejected", ({ approval }) => bay.decide(approval, "reject")],
    ["changes_requested", ({ approval }) => bay.decide(approval, "request_changes")],
    ["expired", ({ approval }) => bay.expire(approval)],
  ])("when it is %s, but no worker ran until the agent had finished", async (status, close) => {
    const held = await bay.pending(langgraphPause());
    await whileStopped(async () => {
      await close(held);
      held.agent.task = remote("COMPLETED");
    });
    await bay.until(held.approval, { status, bypassedAt: expect.any(String) });
    expect(await alarmsOf(held)).toEqual(ONE_ALARM);
    expect(held.agent.got("send")).toHaveLength(1);
  });

  test("when the agent, which cannot be told no, goes on after a rejection", async () => {
    const held = await bay.pending(extensionPause());
    await bay.decide(held.approval, "reject");
    expect(await alarmsOf(held)).toEqual(NO_ALARM);
    await bay.moveOn(held, "COMPLETED");
    await held.task.until("COMPLETED");
    expect(await alarmsOf(held)).toEqual(ONE_ALARM);
  });

  test.each([
    ["refuses", (call) => call.refuse(-32002), ONE_ALARM],
    ["takes", (call) => call.answer({ task: remote("COMPLETED") }), NO_ALARM],
  ])("or not, once the agent %s an answer that was on its way", async (_, respond, alarms) => {
    const held = await bay.pending(adkPause());
    await bay.decide(held.approval, "reject");
    const call = await held.agent.next("send");
    held.agent.task = remote("COMPLETED");
    await Promise.all([
      ingest(await held.task.observation({ task: held.agent.task }, { source: "reconcile" })),
      held.task.until("COMPLETED"),
    ]);
    expect(await alarmsOf(held)).toEqual(NO_ALARM);
    respond(call);
    await bay.until(held.approval, { refusal: { status: expect.stringMatching(/failed|succeeded/) } });
    expect(await alarmsOf(held)).toEqual(alarms);
  });

  test("when a cancel finds the agent at work already", async () => {
    const held = await bay.pending(adkPause());
    held.agent.task = remote("WORKING");
    await cancel(held);
    expect(await alarmsOf(held)).toEqual(ONE_ALARM);
  });

  test("when a person wrote it for a pause that cannot be read", async () => {
    const held = await bay.pausedOn(adkPause([{ id: "call1" }]));
    await bay.byHand(bay.admin, held.task, MESSAGE);
    await bay.moveOn(held, "COMPLETED");
    await bay.requests(held.task, "superseded");
    expect(await alarmsOf(held)).toEqual(ONE_ALARM);
  });

  test("also if an earlier release closed it", async () => {
    const held = await bay.pending(adkPause());
    await whileStopped(async () => {
      await ingest(await held.task.observation({ task: remote("COMPLETED") }, { source: "reconcile" }));
      await pastTriggers(sql`
        with forgotten as (delete from outbox_messages where topic = 'task.review')
        update decision_requests set status = 'superseded', lapse = 'task_ended', closed_at = now()
        where id = ${held.approval.id}`);
      const { migrator } = bay.taskbay.database.orm;
      await migrator.down({ migrations: [bypasses.name] });
      await migrator.up();
    });
    expect(await alarmsOf(held)).toEqual(ONE_ALARM);
  });
});

describe("no alarm is raised", () => {
  test.each([
    ["takes", (call) => call.answer({ task: remote("COMPLETED") })],
    ["may have taken", (call) => call.drop()],
  ])("when the agent %s Taskbay's answer", async (_, respond) => {
    const held = await bay.pending(adkPause());
    await bay.decide(held.approval, "approve");
    const call = await held.agent.next("send");
    held.agent.task = remote("COMPLETED");
    respond(call);
    await held.task.until("COMPLETED");
    expect(await alarmsOf(held)).toEqual(NO_ALARM);
  });

  test.each([
    ["cancels the task", cancel],
    ["abandons it", ({ task }) => abandonTask(bay.admin, task.id)],
    ["finds it lost", (held) => bay.moveOn(held, null)],
  ])("when Taskbay %s", async (_, end) => {
    const held = await bay.pending(adkPause());
    await end(held);
    await bay.until(held.approval, { status: "superseded" });
    expect(await alarmsOf(held)).toEqual(NO_ALARM);
  });

  test("when the agent shows Taskbay's answer, which may have arrived, under an ID of its own", async () => {
    const held = await bay.pending(adkPause());
    await moveClock(1000);
    await bay.decide(held.approval, "approve");
    const call = await held.agent.next("send");
    held.agent.task = remote("COMPLETED", { history: [{ ...call.message, messageId: "its own" }] });
    call.drop();
    await held.task.until("COMPLETED");
    expect(await alarmsOf(held)).toEqual(NO_ALARM);
  });

  test("when the answer to Taskbay's cancel shows the first message under an ID of the agent's", async () => {
    const held = await bay.pending(adkPause());
    await moveClock(1000);
    const history = [{ ...held.agent.got("send")[0].message, messageId: "its own" }];
    await cancel(held, { history });
    expect(await alarmsOf(held)).toEqual(NO_ALARM);
  });

  test("when Taskbay cancels after a rejection that the agent cannot be told", async () => {
    const held = await bay.pending(extensionPause());
    await bay.decide(held.approval, "reject");
    await cancel(held);
    expect(await alarmsOf(held)).toEqual(NO_ALARM);
  });

  test.each([
    ["gets a new ID", [refund()]],
    ["gains a call", [refund(), refund(5, "call2")]],
  ])("when the pause %s, and is then answered", async (_, calls) => {
    const held = await bay.pending(adkPause());
    await bay.moveOn(held, "INPUT_REQUIRED", adkPause(calls, "p2"));
    await bay.decide(await bay.requests(held.task, "pending", "superseded"), "approve");
    (await held.agent.next("send")).answer({ task: (held.agent.task = remote("COMPLETED")) });
    await held.task.until("COMPLETED");
    expect(await alarmsOf(held)).toEqual({ ...NO_ALARM, marked: [false, false] });
  });

  test("for a person's reply to a plain question", async () => {
    const held = await bay.pausedOn({ message: QUESTION });
    await bay.byHand(bay.admin, held.task, MESSAGE);
    await bay.moveOn(held, "COMPLETED");
    await bay.requests(held.task, "superseded");
    expect(await alarmsOf(held)).toEqual(NO_ALARM);
  });
});

test("administrators and a usual channel are told, of five an hour from one agent, and nobody else is", async () => {
  const receiver = await serveLoopback((_, response) => response.end());
  onTestFinished(receiver.close);
  const agent = await bay.connect({ streaming: false });
  const channel = { name: "Alarms", format: "webhook", url: receiver.origin, agentId: agent.id };
  await createChannel(bay.admin, newChannelSchema.parse(channel));
  const second = await newMember("admin", bay.admin.organizationId);
  const reviewer = await bay.reviewer(agent);
  const toldTo = async (member) =>
    (await listNotifications(member, { limit: 200 })).items.filter(({ kind }) => kind === BYPASSED);

  async function bypass(id) {
    const task = await bay.start(agent);
    (await agent.next("send")).answer({
      task: (agent.task = remote("INPUT_REQUIRED", { ...adkPause(), id })),
    });
    const approval = await bay.requests(task, "pending");
    await bay.moveOn({ agent, task }, "COMPLETED", { id });
    await bay.until(approval, { bypassedAt: expect.any(String) });
    await bay.fannedOut(task.id);
    return approval;
  }
  for (const id of "abcdef") await bypass(id);
  const told = await toldTo(second);
  expect(told.map(({ body }) => body.includes("only in the audit trail"))).toEqual([
    true,
    false,
    false,
    false,
    false,
  ]);
  expect(told[1]).toMatchObject({
    title: "Scripted moved on without an answer from Taskbay",
    body: expect.stringContaining("answered elsewhere or dropped, and the action may have run"),
  });
  expect(await toldTo(reviewer)).toEqual([]);
  // Each of the six was announced as a request too.
  await runUntil(() => expect(receiver.seen.requests).toHaveLength(6 + 5));

  const other = await bay.pending(adkPause());
  await bay.moveOn(other, "COMPLETED");
  await other.task.until("COMPLETED");
  expect(await alarmsOf(other)).toEqual(ONE_ALARM);

  await moveClock(HOUR);
  const { id } = await bypass("g");
  expect((await toldTo(second))[0]).toMatchObject({ link: `/approvals/${id}` });
});
