import { definitionDigestOf, type ToolDefinition } from "@/lib/model/tool-definition";
import { type Db, lockKey, type Sql, sql, type Tx } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { ReviewedDefinition, type Tool } from "./entities";
import { statusOf } from "./queries";
import type { ToolStatus } from "./schemas";

/** The definition that a call was made under, and how it stood then. */
export interface DefinitionRef {
  digest: string;
  status: ToolStatus;
}

export interface DefinitionKey {
  agentId: string;
  digest: string;
}

/** So that a definition is not erased while another call is starting to share it. */
const lockDefinition = (tx: Tx, { agentId, digest }: DefinitionKey): Promise<void> =>
  lockKey(tx, "tool definition", agentId, digest);

/** Keeps a definition for the reviewers of a call. Many calls share one. */
export async function keepDefinition(
  tx: Tx,
  { agentId, organizationId }: { agentId: string; organizationId: string },
  definition: ToolDefinition,
): Promise<DefinitionRef> {
  const digest = definitionDigestOf(definition);
  await lockDefinition(tx, { agentId, digest });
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

/** Null once it has been erased. */
export async function keptDefinition(
  db: Db,
  agentId: string,
  digest: string,
): Promise<ToolDefinition | null> {
  const kept = await db.em.findOne(ReviewedDefinition, { agentId, digest });
  return kept && JSON.parse(kept.definition);
}

/** Erases a definition, unless the query `users` finds something that still needs it. */
export async function eraseUnusedDefinition(tx: Tx, key: DefinitionKey, users: Sql): Promise<void> {
  await lockDefinition(tx, key);
  await tx.query(sql`
    delete from tool_definitions where agent_id = ${key.agentId} and digest = ${key.digest} and not exists (${users})`);
}
