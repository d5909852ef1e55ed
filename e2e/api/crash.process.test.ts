import { describe, expect, test } from "vitest";
import { REPORT, startRig, textOf } from "../support/rig";

const SEND = "SendStreamingMessage";
/** The task, its working status and two chunks. */
const INTO_THE_STREAM = 4;

const saidIn = (task) => task.messages.map(({ parts }) => parts[0].text);

async function streamHalf(rig) {
  const held = rig.gate.holdAnswer(SEND, INTO_THE_STREAM);
  const { taskId } = await rig.start("report");
  await held;
  const thaw = rig.peer.freeze();
  await expect
    .poll(async () => textOf((await rig.read(taskId)).artifacts))
    .toBe("# Quarterly report\n\nTotals rose ");
  return { taskId, thaw };
}

/** The agent goes on only once Taskbay is back and asking, so there is a stream left to pick up. */
async function restartAndThaw(rig, thaw) {
  const calls = rig.gate.calls.length;
  await rig.restart();
  await expect.poll(() => rig.gate.calls.length).toBeGreaterThan(calls);
  thaw();
}

describe("after kill -9", () => {
  test("a task that was accepted but not sent is sent once, and a retry finds it", async () => {
    const rig = await startRig();
    const key = { "idempotency-key": "order-17" };
    await rig.gate.close();
    const command = await rig.start("hello", key);
    await expect
      .poll(async () => (await rig.read(command.taskId)).commands[0])
      .toMatchObject({ status: "pending", error: expect.any(String) });
    await rig.server.crash();
    expect(rig.gate.calls).toEqual([]);

    await rig.gate.reopen();
    await rig.restart();
    expect((await rig.start("hello", key)).id).toBe(command.id);
    expect(textOf((await rig.settled(command.taskId, "COMPLETED")).artifacts)).toBe("echo: hello");
  });

  test("a send that the agent took but had not answered is found there, not sent again", async () => {
    const rig = await startRig();
    const held = rig.gate.holdAnswer(SEND);
    const { taskId } = await rig.start("slow");
    await held;
    expect(await rig.read(taskId)).toMatchObject({
      remoteTaskId: null,
      commands: [{ status: "dispatching" }],
    });
    await rig.server.crash();

    await rig.restart();
    const task = await rig.settled(taskId, "COMPLETED");
    expect(textOf(task.artifacts)).toBe("c0 c1 c2 c3 c4 ");
    expect(saidIn(task)).toEqual(["slow"]);
  });

  test("a stream is picked up where it broke, with no text lost or doubled", async () => {
    const rig = await startRig();
    const { taskId, thaw } = await streamHalf(rig);
    await rig.server.crash();

    await restartAndThaw(rig, thaw);
    expect(textOf((await rig.settled(taskId, "INPUT_REQUIRED")).artifacts)).toBe(REPORT);
    await rig.reply(taskId, "North");
    const task = await rig.settled(taskId, "COMPLETED");
    expect(textOf(task.artifacts)).toBe(REPORT);
    const file = await rig.server.fetch(task.artifacts[1].parts[0].url);
    expect(await file.text()).toBe("region,total\nNorth,42\n");
  });

  test.each([
    ["was accepted but not sent", "GetTask", "pending"],
    ["the agent took but had not answered", SEND, "dispatching"],
  ])("a reply that %s acts once", async (_moment, method, status) => {
    const rig = await startRig();
    const { taskId } = await rig.start("approve");
    await rig.settled(taskId, "INPUT_REQUIRED");
    // A reply goes out only after a GetTask, so freezing the agent keeps it from being sent.
    const thaw = method === "GetTask" ? rig.peer.freeze() : null;
    const held = thaw ? null : rig.gate.holdAnswer(method);
    await rig.reply(taskId, "go ahead");
    await held;
    expect((await rig.read(taskId)).commands[1].status).toBe(status);
    await rig.server.crash();

    thaw?.();
    await rig.restart();
    const task = await rig.settled(taskId, "COMPLETED");
    expect(textOf(task.artifacts)).toBe("echo: go ahead");
    expect(saidIn(task)).toEqual(["approve", "Refund order A-17?", "go ahead"]);
    expect(rig.peer.lines.filter((line) => line.startsWith("TOOL_RAN"))).toHaveLength(1);
  });
});

describe("on SIGTERM", () => {
  // A lease that outlasts the test: only one that was handed back lets the next process go on.
  const settings = { A2A_LEASE_SECONDS: "600" };

  test("the server exits with 0 and hands its stream back", async () => {
    const rig = await startRig({ settings });
    const { taskId, thaw } = await streamHalf(rig);
    const tab = await rig.server.fetch("/api/freshness");
    expect(await rig.server.stop()).toBe(0);
    await tab.body.cancel().catch(() => null);
    expect(rig.server.output.stderr).toBe("");

    await restartAndThaw(rig, thaw);
    expect(textOf((await rig.settled(taskId, "INPUT_REQUIRED")).artifacts)).toBe(REPORT);
  });

  test("the server waits for the answer to a send that is under way", async () => {
    const rig = await startRig({ settings, env: { STREAMING: "0" } });
    const held = rig.gate.holdAnswer("SendMessage");
    const { taskId } = await rig.start("hello");
    const passOn = await held;
    const exited = rig.server.stop();
    await expect.poll(() => fetch(`${rig.server.url}/api/health`).catch(() => "closed")).toBe("closed");
    passOn();
    expect(await exited).toBe(0);

    await rig.restart();
    expect(textOf((await rig.settled(taskId, "COMPLETED")).artifacts)).toBe("echo: hello");
    expect(rig.gate.calls).not.toContain("ListTasks");
  });
});
