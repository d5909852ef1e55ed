import { z } from "zod";
import * as agents from "@/lib/agents";
import { getToolOfRequest, requestToolSchema } from "@/lib/approvals";
import { pageSchema } from "@/lib/platform/paging";
import { operation } from "./operation";

export const toolOperations = [
  operation("listTools", "GET /agents/{id}/tools", {
    summary: "List the pinned tools of a tool server or a caller, by name",
    query: agents.toolFilterSchema,
    answer: pageSchema(agents.toolSchema),
    handle: ({ actor, param, query }) => agents.listTools(actor, param("id"), query),
  }),
  operation("acceptTools", "POST /agents/{id}/tools/accept", {
    summary: "Accept new or changed tools, exactly as they were seen",
    body: agents.chosenToolsSchema,
    answer: z.object({ items: z.array(agents.toolSchema) }),
    handle: async ({ actor, param, body }) => ({ items: await agents.acceptTools(actor, param("id"), body) }),
  }),
  operation("getApprovalTool", "GET /approvals/{id}/tool", {
    summary: "Get the definition of the tool that a request's call was made under, if it came with one",
    answer: z.object({ tool: requestToolSchema.nullable() }),
    handle: async ({ actor, param }) => ({ tool: await getToolOfRequest(actor, param("id")) }),
  }),
];
