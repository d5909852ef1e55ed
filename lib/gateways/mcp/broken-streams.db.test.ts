import { expect, test } from "vitest";
import { drain } from "@/e2e/support/drain";
import { openWithGateway, REFUND_CALL, textOf } from "@/e2e/support/mcp-gateway";
import { text } from "@/e2e/support/tool-server";

const bay = openWithGateway();
const ALLOW_ALL = [{ name: "All", effect: "approve", tool: "*" }];
const REFUNDED = "Refunded 900 on A-1042";
const CALL = { jsonrpc: "2.0", id: 7, method: "tools/call", params: REFUND_CALL };
const eventIdsIn = (raw) => Array.from(raw.matchAll(/^id: (.+)/gm), ([, id]) => id);

async function openSession(gateway) {
  const client = await gateway.connect();
  const session = { "mcp-session-id": client.transport.sessionId };
  async function reconnect(eventId, headers = gateway.headers) {
    const response = await fetch(gateway.url, {
      headers: { ...headers, ...session, "last-event-id": eventId },
    });
    const data = /^data: (.+)/m.exec(await response.text())?.[1];
    return data ? JSON.parse(data) : response.status;
  }
  return { client, reconnect, post: (message, query?) => gateway.post(message, session, query) };
}

test("a client that reconnects is told that its call waits, and takes no approval", async () => {
  const gateway = await bay.toolServer();
  const { client, reconnect, post } = await openSession(gateway);
  const [first] = eventIdsIn((await post(CALL)).raw);
  await bay.decideCall(await gateway.held(), "approve");
  const { id, result } = await reconnect(first);
  expect([id, textOf(result)]).toEqual([7, expect.stringContaining("Make the same call again")]);
  await drain();
  expect(gateway.server.ran).toEqual([]);
  expect(textOf(await client.callTool(REFUND_CALL))).toBe(REFUNDED);
});

test("a client that lost a result on its way gets it by reconnecting, and nothing more after that", async () => {
  const gateway = await bay.toolServer({ policies: ALLOW_ALL });
  const { reconnect, post } = await openSession(gateway);
  const [first, last] = eventIdsIn((await post(CALL)).raw);
  expect(textOf((await reconnect(first)).result)).toBe(REFUNDED);
  expect([await reconnect(last), gateway.server.ran.length]).toEqual([204, 1]);

  const stranger = await openSession(await bay.gatewayOf(gateway.agent));
  expect(await stranger.reconnect(first)).toEqual({ jsonrpc: "2.0", id: 7, error: expect.anything() });
});

test("a client that cancelled is sent nothing when its SDK reconnects", async () => {
  const gateway = await bay.toolServer();
  const { reconnect, post } = await openSession(gateway);
  const waiting = post(CALL, "");
  await gateway.held();
  await post({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: CALL.id } });
  expect(await reconnect(eventIdsIn((await waiting).raw).at(-1))).toBe(204);
});

test("any other request whose stream broke fails at once", async () => {
  const { reconnect, post } = await openSession(await bay.toolServer());
  const [first] = eventIdsIn((await post({ jsonrpc: "2.0", id: "a", method: "ping" })).raw);
  expect(await reconnect(first)).toMatchObject({
    id: "a",
    error: { message: expect.stringContaining("again") },
  });
});

test("the result of a server that hangs up in order to be polled is fetched", async () => {
  const gateway = await bay.toolServer({ kind: "resumable", policies: ALLOW_ALL });
  gateway.server.tools.refund.run = (_, { http }) => (http.closeSSE(), text("Later"));
  expect(textOf(await (await gateway.connect()).callTool(REFUND_CALL))).toBe("Later");
  expect(gateway.server.ran).toHaveLength(1);
});
