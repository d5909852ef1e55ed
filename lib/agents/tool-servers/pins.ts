import { definitionDigestOf, type ToolDefinition } from "@/lib/model/tool-definition";
import { db, lockKey, prepared, sql, transaction, type Tx } from "@/lib/platform/db";
import { markChanged } from "@/lib/platform/freshness";
import { newId } from "@/lib/platform/ids";
import { LIMITS } from "@/lib/platform/limits";
import type { Agent } from "../entities";
import { Tool } from "./entities";

type ToolOwner = Pick<Agent, "id" | "organizationId" | "protocol">;
type Digests = Pick<Tool, "name" | "digest" | "acceptedDigest">;

/**
 * Records those of these definitions that have not been seen before, and returns the names of the accepted ones.
 * Taskbay cannot list the tools of a `caller` when it is connected, so there the first definition of each is accepted.
 */
export async function noteTools(agent: ToolOwner, tools: ToolDefinition[]): Promise<Set<string>> {
  const seen = tools.map((tool) => ({ tool, digest: definitionDigestOf(tool) }));
  const stored = async (): Promise<Map<string, Digests>> => {
    const rows = await db().query(
      prepared(sql<Digests>`
      select name, digest, accepted_digest from tools
      where agent_id = ${agent.id} and name = any(${tools.map(({ name }) => name)}::text[])`),
    );
    return new Map(rows.map((row) => [row.name, row]));
  };
  let known = await stored();
  const unseen = seen.filter(({ tool, digest }) => {
    const row = known.get(tool.name);
    return digest !== row?.digest && digest !== row?.acceptedDigest;
  });
  if (unseen.length > 0) {
    const definitions = unseen.map(({ tool }) => tool);
    await transaction((tx) =>
      storeTools(tx, agent, definitions, { acceptsNew: agent.protocol === "caller" }),
    );
    known = await stored();
  }
  const accepted = seen.filter(({ tool, digest }) => digest === known.get(tool.name)?.acceptedDigest);
  return new Set(accepted.map(({ tool }) => tool.name));
}

export async function storeTools(
  tx: Tx,
  { id: agentId, organizationId }: ToolOwner,
  tools: ToolDefinition[],
  { acceptsNew }: { acceptsNew: boolean },
): Promise<void> {
  await lockKey(tx, "tools", agentId);
  let room = LIMITS.toolsPerServer - (await tx.em.count(Tool, { agentId }));
  for (const tool of tools) {
    const [definition, digest, { name }] = [JSON.stringify(tool), definitionDigestOf(tool), tool];
    const seen = { definition, digest, changedAt: tx.now };
    if ((await tx.em.nativeUpdate(Tool, { agentId, name }, seen)) || room-- <= 0) continue;
    const accepted = acceptsNew && { acceptedDefinition: definition, acceptedDigest: digest };
    await tx.em.insert(Tool, { id: newId(), organizationId, agentId, name, ...seen, ...accepted });
  }
  markChanged(tx, organizationId);
}
