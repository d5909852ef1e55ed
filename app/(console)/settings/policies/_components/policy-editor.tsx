import type { ReactNode } from "react";
import { Section } from "@/app/_ui/panes";
import { allTeams } from "@/lib/access";
import { allAgents } from "@/lib/agents";
import type { PolicyView } from "@/lib/approvals";
import type { Fields } from "../../../_server/action";
import { currentActor } from "../../../_server/actor";
import { orNotFound } from "../../../_server/reading";
import { PolicyForm } from "./policy-form";
import { PolicyWarnings } from "./policy-warnings";

export async function PolicyEditor({ policy }: { policy?: PolicyView }): Promise<ReactNode> {
  const actor = await currentActor();
  const [teams, agents] = await orNotFound(Promise.all([allTeams(actor), allAgents(actor)]));
  const saved = policy ? fieldsOf(policy) : {};
  // What the policy names stays on offer even if it is gone, or saving would quietly loosen it.
  const targets = new Map<string, string>([["", "Any agent"]]);
  for (const { id, name, card, protocol } of agents) {
    if (card || protocol !== "a2a") targets.set(id, name);
    for (const skill of card?.skills ?? []) targets.set(`${id}/${skill.id}`, `${name}: ${skill.name}`);
  }
  if (saved.target && !targets.has(saved.target))
    targets.set(saved.target, `${policy?.agentName}: ${policy?.skillId}`);
  const seats = new Map([...teams, ...(policy?.teams ?? [])].map(({ id, name }) => [id, name]));
  return (
    <Section
      title={policy ? "Change a policy" : "New policy"}
      hint="It applies to requests that open from now on."
    >
      <PolicyWarnings warnings={policy?.warnings ?? []} />
      <PolicyForm saved={saved} targets={[...targets]} teams={[...seats]} />
    </Section>
  );
}

function fieldsOf(policy: PolicyView): Fields {
  const { id, name, agentId, skillId, effect, lifetimeSeconds: seconds } = policy;
  const unit = [86_400, 3600].find((size) => seconds && seconds % size === 0) ?? 60;
  return {
    id,
    name,
    version: policy.version,
    effect,
    target: [agentId, skillId].filter(Boolean).join("/"),
    tool: policy.tool ?? undefined,
    minRisk: policy.minRisk ?? undefined,
    conditions: policy.conditions.join("\n"),
    risk: policy.risk ?? undefined,
    lifetime: seconds ? String(seconds / unit) : undefined,
    unit: seconds ? String(unit) : undefined,
    requiredApprovals: String(policy.requiredApprovals),
    barsStarter: policy.starterMayDecide ? undefined : "on",
    ...Object.fromEntries(policy.teamIds.map((teamId) => [`team.${teamId}`, "on"])),
  };
}
