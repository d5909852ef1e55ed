import { recordAuditEvent } from "@/lib/audit";
import { definitionDigestOf, type ToolDefinition } from "@/lib/model/tool-definition";
import { systemActor } from "@/lib/platform/actor";
import { type Db, db, lockKey, prepared, sql, transaction, type Tx } from "@/lib/platform/db";
import { markChanged } from "@/lib/platform/freshness";
import { newId } from "@/lib/platform/ids";
import { LIMITS } from "@/lib/platform/limits";
import type { Agent } from "../entities";
import { Tool } from "./entities";

type ToolOwner = Pick<Agent, "id" | "organizationId" | "protocol">;
type Known = Pick<Tool, "name" | "digest" | "acceptedDigest" | "presence"> & { seenLately: boolean };

async function knownTools(db: Db, agentId: string, tools: ToolDefinition[]): Promise<Map<string, Known>> {
  const rows = await db.query(
    prepared(sql<Known>`
    select name, digest, accepted_digest, presence, seen_at > now() - interval '1 hour' as seen_lately from tools
    where agent_id = ${agentId} and name = any(${tools.map(({ name }) => name)}::text[])`),
  );
  return new Map(rows.map((row) => [row.name, row]));
}

const isCurrent = (row: Known | undefined, digest: string): boolean =>
  row?.digest === digest && row.seenLately && row.presence !== "gone";

/**
 * Records the definitions that a client has seen, and returns the names of the accepted ones.
 * Taskbay cannot list the tools of a `caller` when it is connected, so there the first ones that it names are accepted.
 */
export async function noteTools(agent: ToolOwner, tools: ToolDefinition[]): Promise<Set<string>> {
  const seen = tools.map((tool) => ({ name: tool.name, digest: definitionDigestOf(tool) }));
  let known = await knownTools(db(), agent.id, tools);
  if (!seen.every(({ name, digest }) => isCurrent(known.get(name), digest))) {
    await transaction(async (tx) => {
      await lockTools(tx, agent.id);
      const acceptsNew =
        agent.protocol === "caller" && (await tx.em.count(Tool, { agentId: agent.id })) === 0;
      await storeTools(tx, agent, tools, { acceptsNew, listed: false });
    });
    known = await knownTools(db(), agent.id, tools);
  }
  const accepted = seen.filter(({ name, digest }) => digest === known.get(name)?.acceptedDigest);
  return new Set(accepted.map(({ name }) => name));
}

/** For a call that comes with no definition: whether the tool was accepted as it was last seen. */
export function isToolAccepted(agentId: string, name: string): Promise<boolean> {
  return db().hasRows(
    sql`select from tools where agent_id = ${agentId} and name = ${name} and digest = accepted_digest`,
  );
}

export const lockTools = (tx: Tx, agentId: string): Promise<void> => lockKey(tx, "tools", agentId);

/** `listed` is for the whole list that Taskbay's own check got. */
export async function storeTools(
  tx: Tx,
  { id: agentId, organizationId }: ToolOwner,
  tools: ToolDefinition[],
  { acceptsNew, listed }: { acceptsNew: boolean; listed: boolean },
): Promise<void> {
  await lockTools(tx, agentId);
  if (listed && (await markMissingTools(tx, agentId, tools))) markChanged(tx, organizationId);
  const known = await knownTools(tx, agentId, tools);
  let room = LIMITS.toolsPerServer - (await tx.em.count(Tool, { agentId }));
  for (const tool of tools) {
    const [digest, { name }] = [definitionDigestOf(tool), tool];
    const row = known.get(name);
    const presence = listed || row?.presence === "listed" ? "listed" : "seen_by_clients";
    if (isCurrent(row, digest) && presence === row?.presence) continue;

    const seen = { presence, seenAt: tx.now } as const;
    const changed = { definition: JSON.stringify(tool), digest, changedAt: tx.now, reportedDigest: null };
    if (row) {
      await tx.em.nativeUpdate(Tool, { agentId, name }, { ...seen, ...(digest !== row.digest && changed) });
    } else if (room-- > 0) {
      const accepted = acceptsNew && { acceptedDefinition: changed.definition, acceptedDigest: digest };
      const values = { ...seen, ...changed, ...accepted };
      await tx.em.insert(Tool, { id: newId(), organizationId, agentId, name, ...values });
    } else continue;
    if (digest !== row?.digest || presence !== row.presence) markChanged(tx, organizationId);
  }
  await reportChanges(tx, organizationId, agentId);
}

/** An accepted tool is remembered for longer, so that one which is missing for a while comes back accepted. */
async function markMissingTools(tx: Tx, agentId: string, listed: ToolDefinition[]): Promise<boolean> {
  const missing = sql`agent_id = ${agentId} and name <> all(${listed.map(({ name }) => name)}::text[])`;
  const dropped = await tx.hasRows(sql`
    delete from tools where ${missing} and presence <> 'listed'
      and seen_at < now() - case when accepted_digest is null then interval '1 day' else interval '30 days' end
    returning 1`);
  const marked = await tx.hasRows(
    sql`update tools set presence = 'gone' where ${missing} and presence = 'listed' returning 1`,
  );
  return dropped || marked;
}

/** What an audit event says of some tools. */
export function toolsForAudit(tools: Pick<Tool, "name" | "digest">[]): {
  count: number;
  tools: Pick<Tool, "name" | "digest">[];
} {
  const named = tools.slice(0, LIMITS.toolsAtOnce).map(({ name, digest }) => ({ name, digest }));
  return { count: tools.length, tools: named };
}

/** A description can hold the time of day. So a tool that nobody has accepted since is reported once a day at most. */
async function reportChanges(tx: Tx, organizationId: string, agentId: string): Promise<void> {
  const changed = await tx.query(sql<Pick<Tool, "name" | "digest">>`
    with reported as (
      update tools set reported_digest = digest, reported_at = now()
      where agent_id = ${agentId} and digest is distinct from accepted_digest and digest is distinct from reported_digest
        and coalesce(reported_at < now() - interval '1 day', true)
      returning name, digest)
    select * from reported order by name`);
  if (changed.length === 0) return;
  await recordAuditEvent(tx, systemActor(organizationId), {
    action: "agent.tools_changed",
    agentId,
    ...toolsForAudit(changed),
  });
}
