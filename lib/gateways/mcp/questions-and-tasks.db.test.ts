import { inputRequired } from "@modelcontextprotocol/server";
import { describe, expect, test } from "vitest";
import { drain, MINUTE, moveClock } from "@/e2e/support/drain";
import { openWithGateway, REFUND_CALL, rpc, textOf } from "@/e2e/support/mcp-gateway";
import { slowDown, text } from "@/e2e/support/tool-server";
import { getCall } from "@/lib/calls";

const bay = openWithGateway();
const ALLOW_ALL = [{ name: "All", effect: "approve", tool: "*" }];
const REFUNDED = "Refunded 900 on A-1042";
const TAKES_TASKS = { extensions: { "io.modelcontextprotocol/tasks": {} } };

describe("a tool that asks the client for input", () => {
  const requestedSchema = { type: "object", properties: { why: { type: "string" } } };
  const asksWhy = ({ amount }, { mcpReq }) =>
    mcpReq.inputResponses?.why
      ? text(`Refunded ${amount}: ${mcpReq.inputResponses.why.content.why}`)
      : inputRequired({ inputRequests: { why: inputRequired.elicit({ message: "Why?", requestedSchema }) } });
  const WHY = { action: "accept", content: { why: "Broken" } };

  test.each(["legacy", "modern"])(
    "is answered in the %s era, under one approval and its edit",
    async (era) => {
      const gateway = await bay.toolServer({ kind: era });
      gateway.server.tools.refund.run = asksWhy;
      const client = await gateway.connect(era, { capabilities: { elicitation: { form: {} } } });
      client.setRequestHandler("elicitation/create", () => WHY);
      const waiting = client.callTool(REFUND_CALL);
      const call = await gateway.held();
      await bay.decideCall(call, "edit", { args: { order: "A-1042", amount: 50 } });
      expect(textOf(await waiting)).toMatch(/^Refunded 50: Broken\n.*changed from 900 to 50/);
      expect(await gateway.calls()).toMatchObject([{ id: call.id, result: { ok: true } }]);
    },
  );

  test("takes each answer once, and only with the same arguments", async () => {
    const gateway = await bay.toolServer({ kind: "modern", policies: ALLOW_ALL });
    gateway.server.tools.refund.run = asksWhy;
    const send = gateway.modernSender({ elicitation: { form: {} } });
    const { requestState } = (await send("tools/call", REFUND_CALL)).result;
    const answer = (more) =>
      send("tools/call", { ...REFUND_CALL, requestState, inputResponses: { why: WHY }, ...more });
    expect((await answer({ arguments: { order: "A-1042", amount: 1e6 } })).error.code).toBe(-32602);
    expect((await answer({ requestState: `${requestState}x` })).error.code).toBe(-32602);
    expect(textOf((await answer()).result)).toBe("Refunded 900: Broken");
    await gateway.delivered();
    expect((await answer()).error.code).toBe(-32602);
    expect(gateway.server.ran).toHaveLength(2);
  });

  test.each([
    ["legacy", "modern"],
    ["modern", "legacy"],
  ])("fails, and does not hang, between a %s client and a %s server", async (era, kind) => {
    const gateway = await bay.toolServer({ kind, policies: ALLOW_ALL });
    gateway.server.tools.refund.run = asksWhy;
    const client = await gateway.connect(era, { capabilities: { elicitation: { form: {} } } });
    expect(await client.callTool(REFUND_CALL).then(textOf, String)).toMatch(/capabilit/);
  });

  test("takes no answer once an approval would have lapsed", async () => {
    const gateway = await bay.toolServer({ kind: "modern", policies: ALLOW_ALL });
    gateway.server.tools.refund.run = asksWhy;
    const send = gateway.modernSender({ elicitation: { form: {} } });
    const { requestState } = (await send("tools/call", REFUND_CALL)).result;
    await moveClock(16 * MINUTE);
    const late = await send("tools/call", { ...REFUND_CALL, requestState, inputResponses: { why: WHY } });
    expect([late.error.code, gateway.server.ran.length]).toEqual([-32602, 1]);
  });

  test("can do so as a task", async () => {
    const gateway = await bay.toolServer({ kind: "modern" });
    gateway.server.tools.refund.run = asksWhy;
    const send = gateway.modernSender({ ...TAKES_TASKS, elicitation: { form: {} } });
    const { taskId } = (await send("tools/call", REFUND_CALL)).result;
    const task = async () => (await send("tasks/get", { taskId })).result;
    await bay.decideCall(await gateway.held(), "approve");
    await expect
      .poll(task)
      .toMatchObject({ status: "input_required", inputRequests: { why: { method: "elicitation/create" } } });
    await send("tasks/update", { taskId, inputResponses: { why: WHY } });
    await expect.poll(task).toMatchObject({ status: "completed", result: text("Refunded 900: Broken") });
  });
});

describe("a client that takes tasks", () => {
  test("gets one for a held call in the modern era, which runs when it asks after the approval", async () => {
    const gateway = await bay.toolServer();
    const send = gateway.modernSender(TAKES_TASKS);
    const { result } = await send("tools/call", REFUND_CALL);
    const call = await gateway.held();
    expect(result).toMatchObject({
      resultType: "task",
      status: "working",
      statusMessage: expect.stringContaining(call.url),
    });
    await bay.decideCall(call, "approve");
    await drain();
    expect(gateway.server.ran).toEqual([]);
    const task = async () => (await send("tasks/get", { taskId: result.taskId })).result;
    await Promise.all([task(), task(), task()]);
    await expect.poll(task).toMatchObject({ status: "completed", result: text(REFUNDED) });
    expect(gateway.server.ran).toHaveLength(1);
    expect((await getCall(bay.admin, call.id)).result.ok).toBe(true);
  });

  test("follows a task of the server's own under the call's ID", async () => {
    const gateway = await bay.toolServer({ kind: "modern", policies: ALLOW_ALL });
    // As the SDK writes it, with empty content.
    const made = { resultType: "task", taskId: "its-own", status: "working", content: [] };
    const done = { taskId: "its-own", status: "completed", result: text(REFUNDED) };
    gateway.server.intercept = ({ id, method, params }) => {
      const result = method === "tools/call" ? made : params.taskId === "its-own" && done;
      return result ? Response.json({ jsonrpc: "2.0", id, result }) : null;
    };
    const send = gateway.modernSender(TAKES_TASKS);
    const { taskId } = (await send("tools/call", REFUND_CALL)).result;
    expect((await send("tasks/get", { taskId })).result).toMatchObject({ ...done, taskId });
    expect(await gateway.calls()).toMatchObject([{ id: taskId, result: { ok: true } }]);
  });

  test("gets the same task for the same approved call, until it has fetched the result", async () => {
    const gateway = await bay.toolServer();
    const [{ send, cancel }, finish] = [await gateway.openSession(), slowDown(gateway)];
    const start = async () =>
      (await send(rpc("tools/call", { ...REFUND_CALL, task: {} }))).result.task.taskId;
    const taskId = await start();
    const abandoned = send(rpc("tasks/result", { taskId }, 7));
    await bay.decideCall(await gateway.held(), "approve");
    await expect.poll(() => gateway.server.ran).toHaveLength(1);
    await cancel(7);
    await abandoned;
    finish();
    await drain();
    expect(await start()).toBe(taskId);
    expect(textOf((await send(rpc("tasks/result", { taskId }))).result)).toBe(REFUNDED);
    await gateway.delivered();
    expect(await start()).not.toBe(taskId);
  });

  test("waits for its result in the legacy era, hears a rejection, and can cancel", async () => {
    const gateway = await bay.toolServer();
    const send = async (method, params) => (await gateway.post(rpc(method, params))).messages[0].result;
    const start = async (amount) =>
      (await send("tools/call", { name: "refund", arguments: { order: "A", amount }, task: {} })).task;

    const approved = await start(1);
    const result = send("tasks/result", approved);
    await bay.decideCall(await gateway.held(), "approve");
    expect(textOf(await result)).toBe("Refunded 1 on A");
    expect((await send("tasks/get", approved)).status).toBe("completed");

    const rejected = await start(2);
    await bay.decideCall(await gateway.held(), "reject", { rationale: "Too late." });
    expect(await send("tasks/get", rejected)).toMatchObject({
      status: "failed",
      statusMessage: expect.stringContaining("Too late."),
    });

    const cancelled = await start(3);
    expect([
      (await send("tasks/cancel", cancelled)).status,
      (await send("tasks/get", cancelled)).status,
    ]).toEqual(["cancelled", "cancelled"]);
    expect(gateway.server.ran).toHaveLength(1);
  });
});
