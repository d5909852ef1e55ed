// A server of revision 2026-07-28 whose tool needs an answer from the client.
import { acceptedContent, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

// The schemas of Go and Rust servers often have a bound that JavaScript cannot hold exactly.
const UINT64 = z.number().max(2 ** 64);

serveStdio(() => {
  const server = new McpServer({ name: "asking", version: "1.0.0" });
  server.registerTool(
    "greet",
    {
      description: process.env.DESCRIPTION,
      inputSchema: z.object({ greeting: z.string(), id: UINT64.optional() }),
    },
    ({ greeting }, { mcpReq }) => {
      const answer = acceptedContent(mcpReq.inputResponses, "who");
      if (answer) return { content: [{ type: "text", text: `${greeting}, ${answer.name}` }] };
      const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
      return inputRequired({
        inputRequests: { who: inputRequired.elicit({ message: "Who?", requestedSchema }) },
      });
    },
  );
  return server;
});
