import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import {
  createMcpHandler,
  fromJsonSchema,
  McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { serveLoopback } from "./loopback";

export const text = (said) => ({ content: [{ type: "text", text: said }] });
export const textOf = ({ content }) => content.map((part) => part.text).join("\n");

const REFUND_SCHEMA = {
  type: "object",
  properties: { order: { type: "string" }, amount: { type: "number" } },
  required: ["order", "amount"],
};

/** Lets a function from Request to Response serve Node's HTTP server. */
export const asNodeHandler = (handle) => async (incoming, outgoing) => {
  const hangUp = new AbortController();
  outgoing.once("close", () => outgoing.writableFinished || hangUp.abort());
  const { method, headers, url } = incoming;
  const body = method === "POST" ? Buffer.concat(await incoming.toArray()) : undefined;
  const response = await handle(
    new Request(`http://${headers.host}${url}`, { method, headers, body, signal: hangUp.signal }),
  );
  outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
  if (!response.body) return void outgoing.end();
  const content = Readable.fromWeb(response.body).on("error", () => outgoing.destroy());
  outgoing.once("close", () => content.destroy());
  content.pipe(outgoing);
};

function newEventStore() {
  const events = [];
  return {
    storeEvent: async (stream, message) => String(events.push({ stream, message })),
    async replayEventsAfter(last, { send }) {
      const { stream } = events[last - 1];
      for (const [at, event] of events.entries())
        if (at >= last && event.stream === stream) await send(String(at + 1), event.message);
      return stream;
    },
  };
}

/**
 * An MCP server on the official SDK, with the tools `lookup` (read-only) and `refund`. `kind` is "legacy" (with sessions),
 * "resumable" (whose streams can be resumed too), "stateless" (legacy without sessions), "modern" or "dual".
 * A test may change `tools`, and `extend` adds whatever else.
 * `ran` has every call that reached a tool, and `intercept` can answer an HTTP request in the server's place.
 */
export async function startToolServer(kind = "legacy", extend = () => {}) {
  const tools = {
    lookup: {
      description: "Looks an order up",
      inputSchema: { type: "object", properties: { order: { type: "string" } } },
      annotations: { readOnlyHint: true },
      run: ({ order }) => text(`${order} is paid`),
    },
    refund: {
      description: "Refunds an order",
      inputSchema: REFUND_SCHEMA,
      run: ({ order, amount }) => text(`Refunded ${amount} on ${order}`),
    },
  };
  const state = { tools, ran: [], posted: [], sessions: new Map(), intercept: null };

  function build() {
    const capabilities = { logging: {}, resources: { subscribe: true, listChanged: true } };
    const server = new McpServer({ name: "Orders", version: "1" }, { capabilities });
    const registered = Object.entries(tools).map(([name, { run, inputSchema, ...config }]) => [
      name,
      server.registerTool(name, { ...config, inputSchema: fromJsonSchema(inputSchema) }, (args, context) => {
        state.ran.push({ name, args });
        return (tools[name]?.run ?? run)(args, context);
      }),
    ]);
    extend(server);
    return Object.assign(server, { registered: Object.fromEntries(registered) });
  }

  async function withSession(request) {
    const id = request.headers.get("mcp-session-id");
    if (id)
      return (
        state.sessions.get(id)?.server.transport.handleRequest(request) ?? new Response(null, { status: 404 })
      );
    const server = build();
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      ...(kind === "resumable" && { eventStore: newEventStore(), retryInterval: 100 }),
      onsessioninitialized: (made) => void state.sessions.set(made, server),
      onsessionclosed: (ended) => void state.sessions.delete(ended),
    });
    await server.connect(transport);
    return transport.handleRequest(request);
  }

  async function withoutSession(request) {
    if (request.method !== "POST") return new Response(null, { status: 405 });
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await build().connect(transport);
    return transport.handleRequest(request);
  }

  const modern = createMcpHandler(build, { legacy: kind === "modern" ? "reject" : "stateless" });
  const handle =
    { legacy: withSession, resumable: withSession, stateless: withoutSession }[kind] ?? modern.fetch;
  const http = await serveLoopback(
    asNodeHandler(async (request) => {
      const message = request.method === "POST" ? await request.clone().json() : null;
      if (message) state.posted.push({ ...message, headers: Object.fromEntries(request.headers) });
      return (await state.intercept?.(message, request)) ?? handle(request);
    }),
  );
  return Object.assign(state, http, {
    url: `${http.origin}/mcp`,
    /** Tells listening clients of a change to the tools, or to the resource at `uri`. */
    announce(uri) {
      if (uri) modern.notify.resourceUpdated(uri);
      else modern.notify.toolsChanged();
      for (const { server } of state.sessions.values())
        void (uri ? server.sendResourceUpdated({ uri }) : server.sendToolListChanged());
    },
  });
}

/** The tool of this gateway's server runs until the returned function is called. */
export function slowDown({ server }, name = "refund") {
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  const { run } = server.tools[name];
  server.tools[name].run = (args) => finished.then(() => run(args));
  return finish;
}
