import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { POST } from "@/app/api/gateway/[id]/mcp/route";
import { connectToolServer, newToolServerSchema } from "@/lib/agents";
import { listCalls } from "@/lib/calls";
import { db, sql } from "@/lib/platform/db";
import { openWithCallers } from "./calls";
import { serveLoopback } from "./loopback";
import { asNodeHandler, startToolServer } from "./tool-server";

export { textOf } from "./tool-server";
export const rpc = (method, params, id = 1) => ({ jsonrpc: "2.0", id, method, params });
export const REFUND_CALL = { name: "refund", arguments: { order: "A-1042", amount: 900 } };

/** `openWithCallers`, with the MCP gateway's route on a port of its own. */
export function openWithGateway(options) {
  const bay = openWithCallers(options);
  let front;
  beforeAll(async () => {
    front = await serveLoopback(
      asNodeHandler((request) =>
        POST(request, { params: { id: new URL(request.url).pathname.split("/")[3] } }),
      ),
    );
  });
  afterAll(() => front.close());

  /** A token for the tool server's gateway, and ways to use it. */
  bay.gatewayOf = async (agent, member) => {
    const caller = await bay.callerOf(agent, member);
    const url = front.origin + new URL(agent.gatewayUrl).pathname;
    const headers = { authorization: `Bearer ${caller.token}` };
    const calls = async (filter) =>
      (await listCalls(bay.admin, { agentId: agent.id, limit: 50, ...filter })).items;
    const gateway = {
      ...caller,
      url,
      headers,
      calls,
      /** A client of the official SDK, in the era "legacy" or "modern". */
      async connect(era = "legacy", { name = "Test", waitSeconds, ...more } = {}) {
        const versionNegotiation = { mode: era === "modern" ? { pin: "2026-07-28" } : "legacy" };
        const client = new Client({ name, version: "1" }, { versionNegotiation, ...more });
        const address = new URL(waitSeconds === undefined ? url : `${url}?waitSeconds=${waitSeconds}`);
        onTestFinished(() => client.close());
        await client.connect(new StreamableHTTPClientTransport(address, { requestInit: { headers } }));
        return client;
      },
      /** Posts a message, or text as it is. `messages` are those of the answer, whether it is JSON or a stream. */
      async post(body, more = {}, query = "?waitSeconds=0") {
        const response = await fetch(url + query, {
          method: "POST",
          headers: {
            ...headers,
            "content-type": "application/json",
            accept: "application/json, text/event-stream",
            ...more,
          },
          body: typeof body === "string" ? body : JSON.stringify(body),
        });
        const raw = await response.text();
        const texts = raw.startsWith("{")
          ? [raw]
          : [...raw.matchAll(/^data: (.+)/gm)].map(([, data]) => data);
        return {
          status: response.status,
          headers: response.headers,
          raw,
          messages: texts.map((one) => JSON.parse(one)),
        };
      },
      /** Opens a legacy session. Returns its header, and `send`, which posts in it and gives the last message. */
      async openSession() {
        const client = {
          protocolVersion: "2025-11-25",
          capabilities: {},
          clientInfo: { name: "Test", version: "1" },
        };
        const header = {
          "mcp-session-id": (await gateway.post(rpc("initialize", client))).headers.get("mcp-session-id"),
        };
        const send = async (message, query) => (await gateway.post(message, header, query)).messages.at(-1);
        const notify = (method, params) =>
          send({ jsonrpc: "2.0", method: `notifications/${method}`, params });
        await notify("initialized");
        return { header, send, cancel: (requestId) => notify("cancelled", { requestId }) };
      },
      /** A function that sends a modern request with these capabilities, and gives the last message. */
      modernSender:
        (capabilities = {}) =>
        async (method, params = {}) => {
          const _meta = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": capabilities,
          };
          const headers = {
            "mcp-protocol-version": "2026-07-28",
            "mcp-method": method,
            "mcp-name": params.name ?? params.taskId ?? "",
          };
          return (await gateway.post(rpc(method, { ...params, _meta }), headers)).messages.at(-1);
        },
      /** Resolves once every result is recorded as delivered. */
      delivered: () =>
        expect
          .poll(() => db().query(sql`select from calls where agent_id = ${agent.id} and result_owed`))
          .toEqual([]),
      /** The one call that waits for people, once its client does too. */
      async held() {
        await expect.poll(() => calls({ verdict: "waiting" })).toMatchObject([{ callerWaits: true }]);
        return (await calls({ verdict: "waiting" }))[0];
      },
    };
    return gateway;
  };

  /** A new tool server behind the gateway. `prepare` can change its tools before it is connected. */
  bay.toolServer = async ({ kind, policies = [], extend, prepare, credential } = {}) => {
    const server = await startToolServer(kind, extend);
    onTestFinished(server.close);
    prepare?.(server);
    const input = newToolServerSchema.parse({
      protocol: "mcp",
      name: "Orders",
      endpointUrl: server.url,
      credential,
    });
    const agent = await connectToolServer(bay.admin, input);
    for (const policy of policies) await bay.policy(agent, policy);
    return { server, ...(await bay.gatewayOf(agent)) };
  };
  return bay;
}
