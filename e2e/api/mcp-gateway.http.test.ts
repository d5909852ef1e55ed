import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { inputRequired } from "@modelcontextprotocol/server";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startBalancer } from "../support/balancer";
import { addToolServer } from "../support/callers";
import { startServer } from "../support/command";
import { newStore } from "../support/store";
import { startToolServer, text, textOf } from "../support/tool-server";

/** Two web processes share a store, and each request of a client goes to the other one than its last. */

const REFUND = { name: "refund", arguments: { order: "A-1042", amount: 900 } };
const REFUNDED = "Refunded 900 on A-1042";

let settings, webs;
beforeAll(async () => {
  // A stop that waited for a stream would outlast its test.
  settings = { ...(await newStore()), A2A_SHUTDOWN_SECONDS: "300" };
  webs = await Promise.all([startServer(settings), startServer(settings, ["--no-worker"])]);
});
afterAll(() => Promise.all(webs.map((web) => web.crash())));

async function setUp(era, kind, behind = webs) {
  const server = await startToolServer(kind);
  const gateway = await addToolServer(webs[0], server.url, crypto.randomUUID());
  const balancer = await startBalancer(behind.map(({ url }) => url));
  const client = new Client(
    { name: "Test", version: "1" },
    {
      capabilities: { elicitation: { form: {} } },
      versionNegotiation: { mode: era === "modern" ? { pin: "2026-07-28" } : "legacy" },
    },
  );
  onTestFinished(() => client.close().then(() => Promise.all([balancer.close(), server.close()])));
  const heard = new Set();
  client.fallbackNotificationHandler = async ({ method }) => void heard.add(method);
  const url = new URL(new URL(gateway.url).pathname, balancer.origin);
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers: gateway.headers } }));

  /** Resolves once the client's stream is open, and has told of a change to the tools. */
  async function hearOfChange() {
    if (era === "modern") await client.listen({ toolsListChanged: true });
    await expect.poll(() => (server.announce(), [...heard])).toContain("notifications/tools/list_changed");
  }
  return { server, gateway, balancer, client, hearOfChange };
}

describe.each([
  ["legacy", "legacy"],
  ["legacy", "modern"],
  ["modern", "legacy"],
  ["modern", "modern"],
])("a %s client of a %s server", (era, kind) => {
  test("hears of a change, and its held calls run once in whichever process", async () => {
    const { server, gateway, client, hearOfChange } = await setUp(era, kind);
    await hearOfChange();
    for (const times of [1, 2]) {
      const [result] = await Promise.all([client.callTool(REFUND), gateway.decideNext("approve")]);
      expect([textOf(result), server.ran.length]).toEqual([REFUNDED, times]);
    }
  });
});

describe.each(["legacy", "modern"])("in the %s era", (era) => {
  test("a cancel ends the wait, so the approval is left for the same call", async () => {
    const { server, gateway, client } = await setUp(era, era);
    const cancel = new AbortController();
    const waiting = client.callTool(REFUND, { signal: cancel.signal });
    await gateway.held();
    cancel.abort();
    await expect(waiting).rejects.toThrow();
    await expect.poll(gateway.calls, { timeout: 30_000 }).toMatchObject([{ callerWaits: false }]);
    await gateway.decideNext("approve");
    expect(textOf(await client.callTool(REFUND))).toBe(REFUNDED);
    expect(server.ran).toHaveLength(1);
  });

  test("a tool's question is answered through the other process", async () => {
    const { server, gateway, client } = await setUp(era, era);
    const why = inputRequired.elicit({
      message: "Why?",
      requestedSchema: { type: "object", properties: {} },
    });
    server.tools.refund.run = (_, { mcpReq: { inputResponses } }) =>
      inputResponses ? text(inputResponses.why.action) : inputRequired({ inputRequests: { why } });
    client.setRequestHandler("elicitation/create", () => ({ action: "decline" }));
    const [result] = await Promise.all([client.callTool(REFUND), gateway.decideNext("approve")]);
    expect(textOf(result)).toBe("decline");
  });

  test("a process that stops ends its streams and waits, and lets a running call finish", async () => {
    const leaving = await startServer(settings, ["--no-worker"]);
    onTestFinished(leaving.crash);
    const { server, gateway, balancer, client, hearOfChange } = await setUp(era, era, [leaving]);
    await gateway.policy({ effect: "approve", tool: "lookup" });
    let finish;
    server.tools.lookup.run = () => new Promise((resolve) => (finish = resolve));
    await hearOfChange();
    const [held, running] = [client.callTool(REFUND), client.callTool({ name: "lookup", arguments: {} })];
    await Promise.all([gateway.held(), expect.poll(() => finish).toBeDefined()]);

    balancer.origins[0] = webs[1].url;
    const stopped = leaving.stop();
    expect(textOf(await held)).toContain("still waits");
    finish(text("Found"));
    expect([textOf(await running), await stopped]).toEqual(["Found", 0]);
    const [result] = await Promise.all([client.callTool(REFUND), gateway.decideNext("approve")]);
    expect([textOf(result), server.ran.length]).toEqual([REFUNDED, 2]);
  });
});
