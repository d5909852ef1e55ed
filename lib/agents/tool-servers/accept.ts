import { recordAuditEvent } from "@/lib/audit";
import type { Actor } from "@/lib/platform/actor";
import { sql, transaction } from "@/lib/platform/db";
import { markChanged } from "@/lib/platform/freshness";
import { lockAgentForAdministrator } from "../queries";
import { lockTools, toolsForAudit } from "./pins";
import { requireHasTools, toolsWithDigests } from "./queries";
import type { ChosenTools, ToolView } from "./schemas";

/** Accepts exactly the definitions that the administrator saw: all of them, or none if one has changed again. */
export function acceptTools(actor: Actor, id: string, { digests }: ChosenTools): Promise<ToolView[]> {
  return transaction(async (tx) => {
    const agent = await lockAgentForAdministrator(tx, actor, id);
    requireHasTools(agent);
    await lockTools(tx, agent.id);
    const tools = (await toolsWithDigests(tx, agent, digests)).filter(({ status }) => status !== "accepted");
    if (tools.length > 0) {
      await tx.query(sql`
        update tools set accepted_definition = definition, accepted_digest = digest, reported_digest = null, reported_at = null
        where agent_id = ${agent.id} and digest = any(${digests}::text[])`);
      await recordAuditEvent(tx, actor, {
        action: "agent.tools_accepted",
        agentId: agent.id,
        ...toolsForAudit(tools),
      });
      markChanged(tx, agent.organizationId);
    }
    return toolsWithDigests(tx, agent, digests);
  });
}
