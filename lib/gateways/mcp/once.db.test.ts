import { inputRequired } from "@modelcontextprotocol/server";
import { describe, expect, test } from "vitest";
import { drain, MINUTE, moveClock } from "@/e2e/support/drain";
import { openWithGateway, REFUND_CALL, textOf } from "@/e2e/support/mcp-gateway";
import { text } from "@/e2e/support/tool-server";
import { getCall } from "@/lib/calls";
import { db, sql } from "@/lib/platform/db";

const bay = openWithGateway();
const ALLOW_ALL = [{ name: "All", effect: "approve", tool: "*" }];
const REFUNDED = "Refunded 900 on A-1042";
const rpc = (method, params) => ({ jsonrpc: "2.0", id: 1, method, params });
const delivered = (gateway) =>
  expect
    .poll(() => db().query(sql`select from calls where agent_id = ${gateway.agent.id} and result_owed`))
    .toEqual([]);

/** The tool runs until the returned function is called. */
function slowDown({ server }, name = "refund") {
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  const { run } = server.tools[name];
  server.tools[name].run = (args) => finished.then(() => run(args));
  return finish;
}

describe.each(["legacy", "modern"])("a %s client", (era) => {
  test("is told before its own limit that the call waits, and the same call picks it up", async () => {
    const gateway = await bay.toolServer();
    const client = await gateway.connect(era);
    const waiting = client.callTool(REFUND_CALL);
    const call = await gateway.held();
    await moveClock(46_000);
    expect(await waiting).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining(call.url) }],
    });
    await bay.decideCall(call, "approve");
    await drain();
    expect(gateway.server.ran).toEqual([]);
    expect(textOf(await (await gateway.connect(era)).callTool(REFUND_CALL))).toBe(REFUNDED);
    expect([gateway.server.ran.length, (await gateway.calls()).length]).toEqual([1, 1]);
  });

  test("that cancels ends the wait, and nothing runs for it", async () => {
    const gateway = await bay.toolServer();
    const cancel = new AbortController();
    const waiting = (await gateway.connect(era)).callTool(REFUND_CALL, { signal: cancel.signal });
    const call = await gateway.held();
    cancel.abort();
    await expect(waiting).rejects.toThrow();
    await moveClock(6000);
    expect(await gateway.calls()).toMatchObject([{ callerWaits: false }]);
    await bay.decideCall(call, "approve");
    await drain();
    expect([gateway.server.ran, (await gateway.calls())[0].verdict]).toEqual([[], "approved"]);
  });

  test.each(["a rule", "a person"])(
    "that missed the result of what %s allowed gets it on its retry",
    async (who) => {
      const gateway = await bay.toolServer({ policies: who === "a rule" ? ALLOW_ALL : [] });
      const [finish, client, cancel] = [slowDown(gateway), await gateway.connect(era), new AbortController()];
      const first = client.callTool(REFUND_CALL, { signal: cancel.signal }).catch(() => null);
      if (who === "a person") await bay.decideCall(await gateway.held(), "approve");
      await expect.poll(() => gateway.server.ran).toHaveLength(1);
      cancel.abort();
      await first;
      const retry = client.callTool(REFUND_CALL);
      await moveClock(1000);
      finish();
      expect(textOf(await retry)).toMatch(/^Refunded 900 on A-1042\nTaskbay: .* did not run a second time/);
      expect([gateway.server.ran.length, (await gateway.calls()).length]).toEqual([1, 1]);

      await delivered(gateway);
      await (await gateway.connect(era, { waitSeconds: 0 })).callTool(REFUND_CALL);
      expect(await gateway.calls()).toHaveLength(2);
    },
  );
});

test("the same call runs each time that it is meant: one after another, at once, or in a batch", async () => {
  const gateway = await bay.toolServer({ policies: ALLOW_ALL });
  const client = await gateway.connect();
  const call = () => client.callTool(REFUND_CALL);
  const batch = [1, 2].map((id) => ({ ...rpc("tools/call", REFUND_CALL), id }));
  const results = [await call(), await call(), ...(await Promise.all([call(), call(), call()]))];
  results.push(...(await gateway.post(batch)).messages.map(({ result }) => result));
  expect(results.map(textOf)).toEqual(Array(7).fill(REFUNDED));
  expect(gateway.server.ran).toHaveLength(7);
});

test("two who wait for one approval share its one run", async () => {
  const gateway = await bay.toolServer();
  const client = await gateway.connect();
  let waiting = 0;
  const both = [1, 2].map(() => client.callTool(REFUND_CALL, { onprogress: () => waiting++ }));
  await expect.poll(() => waiting).toBe(2);
  await bay.decideCall(await gateway.held(), "approve");
  expect((await Promise.all(both)).map(textOf).sort()).toEqual([
    REFUNDED,
    expect.stringContaining("did not run a second time"),
  ]);
  expect(gateway.server.ran).toHaveLength(1);
});

test("a read-only call that was missed is read anew", async () => {
  const gateway = await bay.toolServer({ policies: ALLOW_ALL });
  const [finish, client, cancel] = [
    slowDown(gateway, "lookup"),
    await gateway.connect(),
    new AbortController(),
  ];
  const lookup = (signal) => client.callTool({ name: "lookup", arguments: { order: "A" } }, { signal });
  const first = lookup(cancel.signal).catch(() => null);
  await expect.poll(() => gateway.server.ran).toHaveLength(1);
  cancel.abort();
  await first;
  gateway.server.tools.lookup.run = () => text("A is refunded");
  expect(textOf(await lookup())).toBe("A is refunded");
  finish();
});

test.each([
  ["hangs up", () => new Response(":\n\n", { headers: { "content-type": "text/event-stream" } })],
  ["fails", () => new Response("Bad gateway", { status: 502 })],
  ["answers with a page", () => new Response("<p>", { headers: { "content-type": "text/html" } })],
])("when the server %s, the outcome is unknown and the call is not repeated", async (_, answer) => {
  const gateway = await bay.toolServer({ policies: ALLOW_ALL });
  const client = await gateway.connect();
  gateway.server.intercept = (message) => (message?.method === "tools/call" ? answer() : null);
  for (let tries = 0; tries < 3; tries++)
    expect(textOf(await client.callTool(REFUND_CALL))).toContain("outcome of this call is unknown");
  expect(gateway.server.posted.filter(({ method }) => method === "tools/call")).toHaveLength(1);
  expect(await gateway.calls()).toMatchObject([{ verdict: "allowed", result: null }]);
  gateway.server.intercept = null;
  await moveClock(16 * MINUTE);
  expect(textOf(await client.callTool(REFUND_CALL))).toBe(REFUNDED);
});

test("an approval is not spent on a server that is down, or that has lost the session", async () => {
  const gateway = await bay.toolServer();
  const client = await gateway.connect();
  const waiting = client.callTool(REFUND_CALL);
  const call = await gateway.held();
  await gateway.server.close();
  await bay.decideCall(call, "approve");
  expect(textOf(await waiting)).toMatch(/no usable answer.*safe to make the same call again/);
  gateway.server.sessions.clear();
  await gateway.server.reopen();
  await expect(client.callTool(REFUND_CALL)).rejects.toMatchObject({ status: 404 });
  expect(textOf(await (await gateway.connect()).callTool(REFUND_CALL))).toBe(REFUNDED);
});

test("a shared session that the server has lost is replaced", async () => {
  const gateway = await bay.toolServer({ policies: ALLOW_ALL });
  const client = await gateway.connect("modern");
  await client.callTool(REFUND_CALL);
  gateway.server.sessions.clear();
  expect(textOf(await client.callTool(REFUND_CALL))).toBe(REFUNDED);
  expect(gateway.server.ran).toHaveLength(2);
});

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
    const send = modernSender(gateway, { elicitation: { form: {} } });
    const { requestState } = (await send("tools/call", REFUND_CALL)).result;
    const answer = (more) =>
      send("tools/call", { ...REFUND_CALL, requestState, inputResponses: { why: WHY }, ...more });
    expect((await answer({ arguments: { order: "A-1042", amount: 1e6 } })).error.code).toBe(-32602);
    expect((await answer({ requestState: `${requestState}x` })).error.code).toBe(-32602);
    expect(textOf((await answer()).result)).toBe("Refunded 900: Broken");
    await delivered(gateway);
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

  test("can do so as a task", async () => {
    const gateway = await bay.toolServer({ kind: "modern" });
    gateway.server.tools.refund.run = asksWhy;
    const send = modernSender(gateway, { ...TAKES_TASKS, elicitation: { form: {} } });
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

const TAKES_TASKS = { extensions: { "io.modelcontextprotocol/tasks": {} } };

function modernSender(gateway, capabilities) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": capabilities,
  };
  return async (method, params) => {
    const headers = {
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": method,
      "mcp-name": params.name ?? params.taskId,
    };
    return (await gateway.post(rpc(method, { ...params, _meta }), headers)).messages.at(-1);
  };
}

describe("a client that takes tasks", () => {
  test("gets one for a held call in the modern era, which runs when it asks after the approval", async () => {
    const gateway = await bay.toolServer();
    const send = modernSender(gateway, TAKES_TASKS);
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
    const send = modernSender(gateway, TAKES_TASKS);
    const { taskId } = (await send("tools/call", REFUND_CALL)).result;
    expect((await send("tasks/get", { taskId })).result).toMatchObject({ ...done, taskId });
    expect(await gateway.calls()).toMatchObject([{ id: taskId, result: { ok: true } }]);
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
