import { definitionDigestOf, type ToolDefinition } from "@/lib/model/tool-definition";
import { type Db, sql, type Tx } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { ReviewedDefinition, type Tool } from "./entities";
import { statusOf } from "./queries";
import type { ToolStatus } from "./schemas";

/** The definition that a call was made under, and how it stood then. */
export interface DefinitionRef {
  digest: string;
  status: ToolStatus;
}

/** Keeps a definition for the reviewers of a call. Many calls share one. */
export async function keepDefinition(
  tx: Tx,
  { agentId, organizationId }: { agentId: string; organizationId: string },
  definition: ToolDefinition,
): Promise<DefinitionRef> {
  const digest = definitionDigestOf(definition);
  await tx.query(sql`
    insert into tool_definitions (id, organization_id, agent_id, digest, definition)
    values (${newId()}, ${organizationId}, ${agentId}, ${digest}, ${JSON.stringify(definition)})
    on conflict do nothing`);
  const [tool] = await tx.query(
    sql<
      Pick<Tool, "acceptedDigest">
    >`select accepted_digest from tools where agent_id = ${agentId} and name = ${definition.name}`,
  );
  return { digest, status: statusOf({ digest, acceptedDigest: tool?.acceptedDigest }) };
}

export async function keptDefinition(db: Db, agentId: string, digest: string): Promise<ToolDefinition> {
  return JSON.parse((await db.em.findOneOrFail(ReviewedDefinition, { agentId, digest })).definition);
}
