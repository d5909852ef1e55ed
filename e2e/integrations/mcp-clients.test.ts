// The real coding agents and the SDKs' clients, through the MCP gateway of the built command.
import * as v2 from "@modelcontextprotocol/client";
import { afterAll, beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { startBalancer } from "../support/balancer";
import { addToolServer } from "../support/callers";
import { startServer } from "../support/command";
import { newStore } from "../support/store";
import { startToolServer, text } from "../support/tool-server";
import * as v1 from "./mcp/v1-client.mjs";
import { codingAgent, pythonClient, sdkClient } from "./support/mcp-clients";

const MODERN_SDK = "the TypeScript SDK 2.6 in the modern era";
const CLIENTS = {
  "Claude Code": codingAgent("claude-code"),
  Codex: codingAgent("codex"),
  "Gemini CLI": codingAgent("gemini-cli"),
  "the TypeScript SDK 1.32": sdkClient(v1),
  "the TypeScript SDK 2.6": sdkClient(v2),
  [MODERN_SDK]: sdkClient(v2, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
  "the Python SDK": pythonClient,
};

let store, taskbay, front;
const toolServers = [];
beforeAll(async () => {
  store = await newStore();
  taskbay = await startServer(store);
  front = await startBalancer([taskbay.url]);
});
afterAll(() => Promise.all([taskbay?.stop(), ...[front, ...toolServers].map((server) => server?.close())]));

/** Requests that come meanwhile wait, so that no client runs out of tries on a slow machine. */
async function restart(how) {
  await (front.origins[0] = taskbay[how]().then(async () => (taskbay = await startServer(store)).url));
}

async function setUp(kind) {
  const server = await startToolServer(kind);
  toolServers.push(server);
  Object.assign(server.tools.refund, {
    outputSchema: z.strictObject({ said: z.string() }),
    run: ({ amount }) => ({
      ...text(`Refunded ${amount}`),
      structuredContent: { said: `Refunded ${amount}` },
    }),
  });
  const gateway = await addToolServer(
    { api: (...words) => taskbay.api(...words) },
    server.url,
    crypto.randomUUID(),
  );
  const url = front.origin + new URL(gateway.url).pathname;
  return { ...gateway, url, server, ran: () => server.ran.map(({ args }) => args.amount ?? args.order) };
}

const refund = (amount, until?) => ({ name: "refund", args: { order: "A", amount }, until });

test.concurrent.each(Object.keys(CLIENTS))("%s gets calls approved, edited and rejected", async (name) => {
  const gateway = await setUp("legacy");
  const lookup = { name: "lookup", args: { order: "B" } };
  async function review() {
    await gateway.decideNext("approve");
    await gateway.decideNext("edit", { order: "C" });
    await gateway.decideNext("edit", { order: "A", amount: 20 });
    await gateway.decideNext("reject");
  }
  const [told] = await Promise.all([
    CLIENTS[name](gateway, [refund(1), lookup, refund(2), refund(3)]),
    review(),
  ]);
  expect(gateway.ran()).toEqual([1, "C", 20]);
  expect(told).toEqual([
    expect.stringContaining("Refunded 1"),
    expect.stringMatching(/C is paid[^]*a reviewer edited this call[^]*order was changed/),
    expect.stringMatching(/Refunded 20[^]*amount was changed from 2 to 20/),
    expect.stringContaining("A reviewer rejected it: Because."),
  ]);
  // The server can ask a client for input only in a session that the client opened itself.
  const names = gateway.server.posted.flatMap(({ params }) => params?.clientInfo?.name ?? []);
  expect(names.at(-1) === "taskbay").toBe(name === MODERN_SDK);
});

test.for([
  ["stops", "stop"],
  ["is killed", "crash"],
])("when Taskbay %s, no client hangs, and each one's held call runs once", async ([, how]) => {
  // That one waits out its own minute on a broken stream, which the modern era has no way to resume.
  const names = Object.keys(CLIENTS).filter((name) => how === "stop" || name !== MODERN_SDK);
  const gateways = await Promise.all(names.map(() => setUp("dual")));
  async function review() {
    const held = await Promise.all(gateways.map((gateway) => gateway.held()));
    await restart(how);
    await Promise.all(gateways.map((gateway) => gateway.decideNext("approve")));
    return held;
  }
  const [held, ...told] = await Promise.all([
    review(),
    ...names.map((name, at) => CLIENTS[name](gateways[at], [refund(1, "Refunded 1")])),
  ]);
  for (const [at, name] of names.entries()) {
    expect([gateways[at].ran(), (await gateways[at].calls()).length], name).toEqual([[1], 1]);
    if (how === "stop")
      expect(told[at][0], name).toContain(`still waits for a person's approval in Taskbay: ${held[at].url}`);
  }
});
