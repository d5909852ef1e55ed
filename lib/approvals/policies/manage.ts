import { administer, getTeam } from "@/lib/access";
import { lastingAgent } from "@/lib/agents";
import { recordFact } from "@/lib/audit";
import type { Actor } from "@/lib/platform/actor";
import type { Db } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { LIMITS } from "@/lib/platform/limits";
import { ApprovalPolicy } from "../entities";
import { findPolicy, getPolicy } from "./queries";
import type { Policy, PolicyInput, PolicyView, Team } from "./schemas";

/** Checks that all it names exists. */
export async function resolvePolicy(db: Db, actor: Actor, id: string, input: PolicyInput): Promise<Policy> {
  const agent = input.agentId ? await lastingAgent(db, actor, input.agentId) : null;
  if (input.skillId && !agent?.card?.skills.some((skill) => skill.id === input.skillId))
    throw new TaskbayError(
      "skill_unknown",
      `The agent's card lists no skill with the ID "${input.skillId}".`,
    );
  const teamIds = [...new Set(input.teamIds)];
  const teams: Team[] = [];
  for (const teamId of teamIds) teams.push({ id: teamId, name: (await getTeam(actor, teamId, db)).name });
  const requiredApprovals = Math.max(input.requiredApprovals, teams.length);
  return { ...input, id, agentName: agent?.displayName ?? null, teamIds, teams, requiredApprovals };
}

/** Creates a policy, or replaces the one with this ID. Requests that are open keep the terms they opened with. */
export async function savePolicy(actor: Actor, input: PolicyInput, id?: string): Promise<PolicyView> {
  const { organizationId } = actor;
  const policyId = id ?? newId();
  await administer(actor, async (tx) => {
    if (id !== undefined) await findPolicy(tx, actor, id);
    else if ((await tx.em.count(ApprovalPolicy, { organizationId })) >= LIMITS.policies)
      throw new TaskbayError("limit_reached", `An organization can have ${LIMITS.policies} policies.`);

    const { teamIds, requiredApprovals } = await resolvePolicy(tx, actor, policyId, input);
    const { name, agentId, ...rule } = { ...input, teamIds, requiredApprovals };
    await tx.em.nativeDelete(ApprovalPolicy, policyId);
    await tx.em.insert(ApprovalPolicy, { id: policyId, organizationId, name, agentId, ruleJson: rule });
    const action = id === undefined ? "policy.created" : "policy.changed";
    await recordFact(tx, actor, { action, policyId, name, agentId: agentId ?? undefined, rule });
  });
  return getPolicy(actor, policyId);
}

export function deletePolicy(actor: Actor, id: string): Promise<void> {
  return administer(actor, async (tx) => {
    const { name, agentId } = await findPolicy(tx, actor, id);
    await tx.em.nativeDelete(ApprovalPolicy, id);
    await recordFact(tx, actor, {
      action: "policy.deleted",
      policyId: id,
      name,
      agentId: agentId ?? undefined,
    });
  });
}
