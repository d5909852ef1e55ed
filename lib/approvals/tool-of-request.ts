import { z } from "zod";
import { keptDefinition, toolStatusSchema } from "@/lib/agents";
import { toolDefinitionSchema } from "@/lib/model/tool-definition";
import type { Actor } from "@/lib/platform/actor";
import { type Db, db } from "@/lib/platform/db";
import { readableRequest, type RequestRow } from "./find-request";

export const requestToolSchema = z
  .object({
    definition: toolDefinitionSchema.describe(
      "In the server's own words. An edit must fit its `inputSchema`.",
    ),
    digest: z.string(),
    status: toolStatusSchema.describe(
      "When the call was made. No rule could approve it if the tool was new or changed.",
    ),
  })
  .meta({ id: "RequestTool" });
export type RequestTool = z.infer<typeof requestToolSchema>;

/** The tool as it was defined when the call was made. Null if it came with no definition, or redaction has erased that. */
export async function toolOf(db: Db, { agentId, basisJson }: RequestRow): Promise<RequestTool | null> {
  const { definition: ref } = basisJson;
  const definition = ref && (await keptDefinition(db, agentId, ref.digest));
  return definition ? { ...ref, definition } : null;
}

export async function getToolOfRequest(actor: Actor, id: string): Promise<RequestTool | null> {
  return toolOf(db(), await readableRequest(db(), actor, id));
}
