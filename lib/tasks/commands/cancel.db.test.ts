import { describe, expect, test } from "vitest";
import { moveClock, SECOND } from "@/e2e/support/drain";
import { openWithAgents, refusal } from "@/e2e/support/tasks";
import { chunk, status, task as remote } from "@/e2e/support/wire";
import { updateAgent } from "@/lib/agents";
import { listAuditEvents } from "@/lib/operations/audit";
import { abandonTask, cancelTask, resendCommand } from "@/lib/tasks";

const bay = openWithAgents();
const WITHDRAWN = { status: "failed", resolution: "withdrawn" };

describe("a cancel", () => {
  test("ends a streaming task and keeps what it wrote", async () => {
    const { agent, task, call } = await bay.answered("WORKING");
    call.stream(chunk("so far"));
    await task.until({ text: "so far" });
    await cancelTask(bay.admin, task.id);
    (await agent.next("cancel")).answer(remote("CANCELED"));

    expect(await task.until("CANCELED")).toMatchObject({ text: "so far", condition: null });
    expect((await task.facts()).slice(2)).toEqual(["task.cancel_requested", "command.succeeded"]);
    const { items } = await listAuditEvents(bay.admin, { taskId: task.id, limit: 50 });
    expect(
      items.filter(({ action }) => action === "command.succeeded").map(({ summary }) => summary),
    ).toEqual([
      expect.stringContaining("delivered a request to cancel to"),
      expect.stringContaining("delivered a message to"),
    ]);
    expect(await refusal(cancelTask(bay.admin, task.id))).toBe("task_finished");
  });

  test("of a task that never left withdraws it, and the agent hears nothing", async () => {
    const agent = await bay.connect();
    await agent.stop();
    const task = await bay.start(agent);
    await task.command({ status: "pending", error: expect.any(String) });
    await cancelTask(bay.admin, task.id);

    expect(await task.until("CANCELED")).toMatchObject({ condition: null, trouble: null });
    await task.command(WITHDRAWN);
  });

  test("waits for the remote ID", async () => {
    const { agent, task, call } = await bay.sent();
    const cancel = await cancelTask(bay.admin, task.id);
    await bay.answered("COMPLETED");
    await task.command("pending", cancel);

    call.stream({ task: (agent.task = remote("WORKING")) });
    const asked = await agent.next("cancel");
    expect(asked.params.id).toBe("t1");
    asked.answer(remote("CANCELED"));
    await task.until("CANCELED");
  });

  test("does not wait behind a slow send, and withdraws those that do", async () => {
    const { agent, task } = await bay.answered("WORKING", { streaming: false });
    const [slow, queued] = [await task.send("slow"), await task.send("queued")];
    const call = await agent.next("send");
    await cancelTask(bay.admin, task.id);
    await task.command(WITHDRAWN, queued);
    (await agent.next("cancel")).answer(remote("CANCELED"));
    await task.until("CANCELED");

    call.answer({ task: remote("WORKING") });
    await task.command("succeeded", slow);
    expect([(await task.view()).state, agent.got("send").length]).toEqual(["TASK_STATE_CANCELED", 2]);
  });

  test("never reaches a task that has got the same ID since the last poll", async () => {
    const { agent, task } = await bay.answered("WORKING");
    const history = [{ messageId: "theirs", role: "ROLE_USER", parts: [{ text: "Payroll" }] }];
    agent.task = remote("WORKING", { contextId: "c2", history, text: "Not ours" });
    await task.command("failed", await cancelTask(bay.admin, task.id));
    expect(await task.view()).toMatchObject({ condition: "lost", artifacts: [] });
    expect(agent.got("cancel")).toEqual([]);
  });

  test("goes out although GetTask is broken", async () => {
    const { agent, task } = await bay.answered("WORKING");
    agent.on.get = (call) => call.respond(500);
    await cancelTask(bay.admin, task.id);
    (await agent.next("cancel")).answer(remote("CANCELED"));
    await task.until("CANCELED");
  });

  test("keeps an uncertain first message from being sent again", async () => {
    const { task, call } = await bay.sent();
    call.drop();
    await task.command("uncertain");
    await cancelTask(bay.admin, task.id);
    expect(await refusal(resendCommand(bay.admin, task.opener.id))).toBe("task_canceling");
  });

  test("that the agent only begins leaves the task open until it says canceled", async () => {
    const { agent, task } = await bay.answered("WORKING", { streaming: false });
    const cancel = await cancelTask(bay.admin, task.id);
    (await agent.next("cancel")).answer(agent.task);
    await task.command("succeeded", cancel);
    expect((await task.view()).finishedAt).toBeNull();
    agent.task = remote("CANCELED");
    await task.until("CANCELED");
  });

  test("whose answer is lost is confirmed by the task's state", async () => {
    const { agent, task } = await bay.answered("WORKING");
    const cancel = await cancelTask(bay.admin, task.id);
    const call = await agent.next("cancel");
    agent.task = remote("CANCELED");
    call.drop();
    await task.command("succeeded", cancel);
    await task.until("CANCELED");
    expect(agent.got("cancel")).toHaveLength(1);
  });

  test("that is refused fails, and the task can be abandoned, which hangs up", async () => {
    const { agent, task, call } = await bay.answered("WORKING");
    const cancel = await cancelTask(bay.admin, task.id);
    (await agent.next("cancel")).refuse(-32002, "Too late");
    await task.command({ status: "failed", error: expect.stringContaining("Too late") }, cancel);
    expect((await task.view()).state).toBe("TASK_STATE_WORKING");

    await abandonTask(bay.admin, task.id);
    call.stream(chunk("late"), status("COMPLETED"));
    await moveClock(2 * SECOND);
    expect(call.closed).toBe(true);
    const closed = { state: "TASK_STATE_CANCELED", condition: "abandoned", trouble: null, artifacts: [] };
    expect(await task.view()).toMatchObject(closed);
    expect((await task.facts()).at(-1)).toBe("task.abandoned");
  });
});

test("a queued message fails unsent when its agent is disabled, and can be sent again later", async () => {
  const { agent, task, call } = await bay.sent({ streaming: false });
  const queued = await task.send("More");
  await updateAgent(bay.admin, agent.id, { enabled: false });
  agent.task = remote("WORKING");
  call.answer({ task: agent.task });
  await task.command({ status: "failed", error: expect.stringContaining("disabled") }, queued);
  expect(agent.calls).toHaveLength(1);

  await updateAgent(bay.admin, agent.id, { enabled: true });
  await resendCommand(bay.admin, queued.id);
  (await agent.next("send")).answer({ task: remote("COMPLETED") });
  await task.until("COMPLETED");
});
