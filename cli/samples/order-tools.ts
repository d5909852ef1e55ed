import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { type CallToolResult, createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import type { RequestHandler } from "express";
import { z } from "zod";

const say = (text: string): CallToolResult => ({ content: [{ type: "text", text }] });

const order = z
  .string()
  .regex(/^SAMPLE-\d{4}$/)
  .meta({ title: "Order number", description: "Such as SAMPLE-2077." });

function orderTools(): McpServer {
  const server = new McpServer({ name: "Order tools", version: "1.0.0" });
  server.registerTool(
    "look_up_order",
    {
      title: "Look up an order",
      description: "Says what was ordered, and what was paid.",
      inputSchema: z.object({ order }),
      annotations: { readOnlyHint: true },
    },
    ({ order }) => say(`Sample output: ${order} is a desk lamp, paid with $180, and arrived broken.`),
  );
  server.registerTool(
    "issue_credit",
    {
      title: "Issue store credit",
      description: "Adds credit to the account of the customer who placed an order.",
      inputSchema: z.object({
        order,
        amount: z
          .number()
          .positive()
          .max(500)
          .meta({ title: "Amount", description: "In dollars, up to 500." }),
        reason: z.enum(["damaged", "late", "goodwill"]).meta({ title: "Reason" }),
        note: z.string().max(200).optional().meta({ title: "Note to the customer" }),
      }),
      annotations: { destructiveHint: true },
    },
    ({ order, amount }) => say(`Sample output: $${amount} of credit for ${order}. No real money was moved.`),
  );
  return server;
}

/** The sample tool server. It keeps no sessions, and expects the body as text. */
export function serveOrderTools(origin: string): RequestHandler {
  const { fetch } = createMcpHandler(orderTools, { legacy: "stateless" });
  return async ({ method, originalUrl, headers: given, body }, outgoing) => {
    const hangUp = new AbortController();
    outgoing.once("close", () => hangUp.abort());
    const headers = Object.entries(given).map(([name, value]): [string, string] => [name, String(value)]);
    const init = { method, headers, body: method === "POST" ? body : undefined, signal: hangUp.signal };
    const response = await fetch(new Request(origin + originalUrl, init));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
    // A client that hangs up on a stream is no fault.
    await pipeline(Readable.from(response.body ?? []), outgoing).catch(() => null);
  };
}
