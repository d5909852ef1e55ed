import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { drain, HOUR, moveClock } from "@/e2e/support/drain";
import { serveLoopback } from "@/e2e/support/loopback";
import { openWithGateway, REFUND_CALL } from "@/e2e/support/mcp-gateway";
import { granted, newMember } from "@/e2e/support/members";
import { startToolServer, text } from "@/e2e/support/tool-server";
import { getToolOfRequest } from "@/lib/approvals";
import { checkAgents } from "@/lib/operations/doctor/store";
import { exportOrganization, exportTask } from "@/lib/operations/export";
import { redactCall } from "@/lib/operations/retention/redact-task";
import { db, sql } from "@/lib/platform/db";
import { parseInput } from "@/lib/platform/input";
import { startTask } from "@/lib/tasks";
import * as agents from "..";

const bay = openWithGateway({ settings: { A2A_CARD_REFRESH_SECONDS: "3600" } });

const KEY = { kind: "bearer", token: "only-for-the-server" };
const connect = (endpointUrl, credential) =>
  agents.connectToolServer(
    bay.admin,
    parseInput(agents.newToolServerSchema, { protocol: "mcp", name: "Orders", endpointUrl, credential }),
  );
const toolsOf = async ({ id }) =>
  (await agents.listTools(bay.admin, id, { limit: 50 })).items.map(({ name, status }) => `${name} ${status}`);

async function serve(prepare) {
  const server = await startToolServer("stateless");
  onTestFinished(server.close);
  prepare?.(server);
  return server;
}
const answerWith = (status, body = null, type = "text/html") =>
  new Response(body, { status, headers: { "content-type": type } });
const wantsKey = (server) =>
  (server.intercept = (_, { headers }) =>
    headers.get("authorization") === `Bearer ${KEY.token}` ? null : answerWith(401));

test.each([
  ["/mcp", "  ADDRESS/mcp/ "],
  ["/mcp/", "ADDRESS/mcp"],
])("a server at %s is found from %j", async (path, typed) => {
  const server = await serve((one) => {
    one.intercept = (_, { url }) => (new URL(url).pathname === path ? null : answerWith(404));
  });
  const agent = await connect(typed.replace("ADDRESS", server.origin));
  expect(agent).toMatchObject({ endpointUrl: server.origin + path, health: "healthy" });
  expect(await toolsOf(agent)).toEqual(["lookup accepted", "refund accepted"]);
});

test.each([
  [/no MCP server at this address \(HTTP 404\)/, () => answerWith(404)],
  [/needs a credential/, () => answerWith(401)],
  [/credential was refused/, () => answerWith(403), KEY],
  [/does not answer as an MCP server/, () => answerWith(200, "<h1>Shop</h1>")],
  [
    /old HTTP\+SSE transport/,
    (message) =>
      message ? answerWith(405) : answerWith(200, "event: endpoint\ndata: /post\n\n", "text/event-stream"),
  ],
])("connecting names the cause: %s", async (cause, intercept, credential) => {
  const server = await serve((one) => (one.intercept = intercept));
  await expect(connect(server.url, credential)).rejects.toMatchObject({
    code: "tool_server_unreachable",
    message: expect.stringMatching(cause),
  });
});

test("connecting says when nothing listens", async () => {
  const closed = await serveLoopback();
  await closed.close();
  await expect(connect(`${closed.origin}/mcp`)).rejects.toThrow(/connect/i);
});

test("the periodic check keeps health and tools current, except while the server is disabled", async () => {
  const { server, agent } = await bay.toolServer({ kind: "stateless" });
  const now = () => agents.getAgent(bay.admin, agent.id);
  server.intercept = () => answerWith(503);
  await moveClock(2 * HOUR);
  expect(await now()).toMatchObject({ health: "degraded", problem: expect.stringContaining("503") });

  await agents.updateAgent(bay.admin, agent.id, { enabled: false });
  server.intercept = null;
  server.tools.cancel = server.tools.refund;
  await moveClock(2 * HOUR);
  expect(await toolsOf(agent)).toHaveLength(2);
  await expect(agents.testConnection(bay.admin, agent.id)).rejects.toMatchObject({ code: "agent_disabled" });

  await agents.updateAgent(bay.admin, agent.id, { enabled: true });
  await drain();
  expect(await now()).toMatchObject({ health: "healthy", problem: null });
  expect(await toolsOf(agent)).toContain("cancel new");
  await agents.updateAgent(bay.admin, agent.id, { enabled: false });
});

test("a credential is tested, removed and set again", async () => {
  const { id } = await connect((await serve(wantsKey)).url, KEY);
  expect(await agents.testConnection(bay.admin, id)).toEqual({
    outcome: "accepted",
    message: "The server listed 2 tools with the credential.",
  });
  await agents.removeCredential(bay.admin, id);
  expect(await agents.testConnection(bay.admin, id)).toMatchObject({ outcome: "rejected" });
  expect((await agents.getAgent(bay.admin, id)).health).toBe("degraded");
  await agents.setCredential(bay.admin, id, { credential: KEY });
  expect((await agents.getAgent(bay.admin, id)).health).toBe("healthy");
});

test("at another address the credential is not sent, and no tool is accepted", async () => {
  const { agent, server, connect } = await bay.toolServer({
    kind: "stateless",
    credential: KEY,
    policies: [{ tool: "lookup", effect: "approve" }],
  });
  const move = (endpointUrl) => agents.updateAgent(bay.admin, agent.id, { endpointUrl });
  await move(`${server.url}/`);
  expect(await toolsOf(agent)).toEqual(["lookup accepted", "refund accepted"]);

  const other = await serve(wantsKey);
  expect(await move(other.url)).toMatchObject({ problem: expect.stringContaining("another address") });
  await agents.refreshAgent(bay.admin, agent.id);
  expect(other.posted.map(({ headers }) => headers.authorization)).not.toContain(`Bearer ${KEY.token}`);

  await agents.setCredential(bay.admin, agent.id, { credential: KEY });
  expect(await toolsOf(agent)).toEqual(["lookup new", "refund new"]);
  await (await connect("legacy", { waitSeconds: 0 })).callTool({ name: "lookup", arguments: {} });
  expect(other.ran).toEqual([]);

  server.intercept = () => answerWith(404);
  await expect(move(server.url)).rejects.toMatchObject({ code: "tool_server_unreachable" });
  await expect(move(null)).rejects.toMatchObject({ code: "invalid_request" });
  expect((await agents.getAgent(bay.admin, agent.id)).endpointUrl).toBe(other.url);
});

test("an approval does not follow a server to another address", async () => {
  const gateway = await bay.toolServer({ kind: "stateless" });
  const refund = async () => (await gateway.connect("legacy", { waitSeconds: 0 })).callTool(REFUND_CALL);
  await refund();
  await bay.decideCall(await gateway.held(), "approve");
  const other = await serve();
  await agents.updateAgent(bay.admin, gateway.agent.id, { endpointUrl: other.url });
  await refund();
  expect(await gateway.calls()).toMatchObject([
    { verdict: "waiting" },
    { verdict: "withdrawn", toolChanged: true },
  ]);
  expect(other.ran).toEqual([]);
});

test("only administrators learn the server's address", async () => {
  const { agent, server } = await bay.toolServer({ kind: "stateless" });
  const member = await newMember("operator", bay.admin.organizationId);
  await granted(member, agent.id, "operate");
  await server.close();
  expect((await agents.refreshAgent(bay.admin, agent.id)).problem).not.toBeNull();
  const seen = await agents.getAgent(member, agent.id);
  expect(seen).toMatchObject({ endpointUrl: null, callable: true, operable: false });
  expect(JSON.stringify(seen)).not.toContain(server.origin);
});

test("what is meant for A2A agents is refused, and the doctor counts the server", async () => {
  const before = await checkAgents();
  const { id } = (await bay.toolServer({ kind: "stateless" })).agent;
  const { admin } = bay;
  for (const attempt of [
    () => startTask(admin, { agentId: id, parts: [{ text: "Hello" }] }),
    () => agents.updateAgent(admin, id, { adoptsTasks: true }),
    () => agents.updateAgent(admin, id, { extensions: [] }),
    () => agents.listSnapshots(admin, id, { limit: 1 }),
    () => agents.getPinnedKeys(admin, id),
    () => agents.pinKeys(admin, id, { keys: "" }),
    () => agents.unpinKeys(admin, id),
  ])
    await expect(attempt()).rejects.toMatchObject({ code: "agent_unsupported" });
  const counted = (results) => Number(/\((\d+)\)/.exec(JSON.stringify(results))[1]);
  expect(counted(await checkAgents())).toBe(counted(before) + 1);
});

test("a call is running until its server answers, and the export has it with the tools", async () => {
  let answer;
  const { agent, connect, calls } = await bay.toolServer({
    policies: [{ tool: "lookup", effect: "approve" }],
    prepare: ({ tools }) => (tools.lookup.run = () => new Promise((resolve) => (answer = resolve))),
  });
  const calling = (await connect()).callTool({ name: "lookup", arguments: {} });
  await expect.poll(() => answer).toBeDefined();
  expect(await calls()).toMatchObject([{ relayed: true, running: true, result: null }]);
  answer(text("Paid in full"));
  await calling;
  await expect.poll(calls).toMatchObject([{ running: false, result: { ok: true } }]);

  const archive = gunzipSync(await buffer((await exportOrganization(bay.admin)).chunks)).toString();
  for (const part of [`tools/${agent.id}/`, "Looks an order up", "Paid in full"])
    expect(archive).toContain(part);
});

test("a call that its server turned away did not run, and one whose tool failed did", async () => {
  const { server, connect, calls } = await bay.toolServer({
    kind: "stateless",
    policies: [{ tool: "*", effect: "approve" }],
    prepare: ({ tools }) => (tools.lookup.run = () => ({ ...text("No such order"), isError: true })),
  });
  const client = await connect();
  await client.callTool({ name: "lookup", arguments: {} });
  server.intercept = (message) => (message?.method === "tools/call" ? answerWith(401) : null);
  await client.callTool(REFUND_CALL);
  await expect.poll(calls).toMatchObject([
    { tool: "refund", result: { ok: false, ran: false } },
    { tool: "lookup", result: { ok: false, ran: true } },
  ]);
});

test("the definition that reviewers saw is exported with its calls, and erased with the last of them", async () => {
  const { agent, connect, calls } = await bay.toolServer({
    kind: "stateless",
    prepare: ({ tools }) => (tools.refund.description = "Refunds to the card ending in 4242"),
  });
  const client = await connect("legacy", { waitSeconds: 0 });
  for (const order of ["A-1", "B-2"]) await client.callTool({ name: "refund", arguments: { order } });
  const [first, last] = await calls();
  for (const call of [first, last]) await bay.decideCall(call, "reject");
  await drain();
  const archive = gunzipSync(await buffer((await exportTask(bay.admin, first.taskId)).chunks)).toString();
  expect(archive.includes("ending in 4242")).toBe(true);

  await redactCall(bay.admin, first.id);
  expect((await getToolOfRequest(bay.admin, last.approvalId)).definition.name).toBe("refund");
  await redactCall(bay.admin, last.id);
  expect(await db().query(sql`select from tool_definitions where agent_id = ${agent.id}`)).toEqual([]);
  expect(await getToolOfRequest(bay.admin, last.approvalId)).toBeNull();
});

test("a page of tools ends early when their definitions are large", async () => {
  const { agent } = await bay.toolServer({
    kind: "stateless",
    prepare: ({ tools }) =>
      [..."abcdef"].forEach((name) => (tools[name] = { ...tools.lookup, description: "x".repeat(250_000) })),
  });
  const namesOn = ({ items }) => items.map(({ name }) => name);
  const page = await agents.listTools(bay.admin, agent.id, { limit: 50 });
  expect(namesOn(page)).toEqual([..."abcd"]);
  const rest = await agents.listTools(bay.admin, agent.id, { limit: 50, cursor: page.next });
  expect(namesOn(rest)).toEqual(["e", "f", "lookup", "refund"]);
});
