import { describe, expect, test } from "vitest";
import { drain, MINUTE, moveClock } from "@/e2e/support/drain";
import { openWithGateway, REFUND_CALL, rpc, textOf } from "@/e2e/support/mcp-gateway";
import { slowDown, text } from "@/e2e/support/tool-server";

const bay = openWithGateway();
const ALLOW_ALL = [{ name: "All", effect: "approve", tool: "*" }];
const REFUNDED = "Refunded 900 on A-1042";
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

      await gateway.delivered();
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

describe("a client that has given up", () => {
  const refund = (id) => rpc("tools/call", REFUND_CALL, id);

  test("just as the result came gets that result on its retry", async () => {
    const gateway = await bay.toolServer({ policies: ALLOW_ALL });
    const { send, cancel } = await gateway.openSession();
    await send(refund(5));
    await cancel(5);
    await drain();
    expect(textOf((await send(refund(6))).result)).toContain("did not run a second time");
    expect(gateway.server.ran).toHaveLength(1);
  });

  test("is handed no approval when its cancellation overtook the call", async () => {
    const gateway = await bay.toolServer();
    const { send, cancel } = await gateway.openSession();
    await send(refund(4));
    await bay.decideCall(await gateway.held(), "approve");
    await cancel(5);
    expect(await send(refund(5))).toBeUndefined();
    await drain();
    expect([gateway.server.ran, (await gateway.calls())[0].verdict]).toEqual([[], "approved"]);
  });

  test("is handed no approval once it has ended its session", async () => {
    const gateway = await bay.toolServer({ kind: "stateless" });
    const { send, header } = await gateway.openSession();
    const waiting = send(refund(5), "");
    const call = await gateway.held();
    await fetch(gateway.url, { method: "DELETE", headers: { ...gateway.headers, ...header } });
    await bay.decideCall(call, "approve");
    expect(textOf((await waiting).result)).toContain("approved, but has not run");
    expect(gateway.server.ran).toEqual([]);
  });
});

test("the same call is answered before its client's limit while the first still runs", async () => {
  const gateway = await bay.toolServer({ policies: ALLOW_ALL });
  const [finish, client] = [slowDown(gateway), await gateway.connect()];
  const first = client.callTool(REFUND_CALL);
  await expect.poll(() => gateway.server.ran).toHaveLength(1);
  const second = client.callTool(REFUND_CALL);
  for (let step = 0; step < 16; step++) await moveClock(3000);
  expect(textOf(await second)).toContain("still running");
  finish();
  expect([textOf(await first), gateway.server.ran.length]).toEqual([REFUNDED, 1]);
});

test("a server that turns a call away has not run it", async () => {
  const gateway = await bay.toolServer();
  await gateway.post(rpc("tools/call", REFUND_CALL));
  const call = await gateway.held();
  await bay.decideCall(call, "approve");
  const error = { code: -32000, message: "Too many requests" };
  gateway.server.intercept = (message) =>
    message?.method === "tools/call"
      ? Response.json({ jsonrpc: "2.0", id: null, error }, { status: 429 })
      : null;
  expect((await gateway.post(rpc("tools/call", REFUND_CALL))).messages[0].error).toEqual(error);
  expect((await bay.requestOf(call)).execution.evidence).not.toBe("confirmed");
});
