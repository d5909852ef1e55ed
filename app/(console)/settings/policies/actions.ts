"use server";

import { redirect } from "next/navigation";
import {
  deletePolicy,
  type PolicyInput,
  policyInputSchema,
  savePolicy,
  type Trial,
  tryPolicy,
} from "@/lib/approvals";
import { parseInput } from "@/lib/platform/input";
import { actionWithResult, byId, type Fields, serverAction } from "../../_server/action";
import { retryKeyOf } from "../../_server/retry-key";

export interface Tried {
  trial: Trial;
  /** For a page with no script to keep it. */
  typed: Fields;
}

export const savePolicyAction = actionWithResult<Tried>(async (actor, fields, form) => {
  const policy = policyFrom(fields);
  if (fields.intent === "try") return { trial: await tryPolicy(actor, policy, fields.id), typed: fields };
  await savePolicy(actor, policy, fields.id, retryKeyOf(form));
  redirect("/settings/policies");
});

function policyFrom(fields: Fields): PolicyInput {
  const { target = "", conditions = "", effect, lifetime, unit, requiredApprovals = 1 } = fields;
  const [agentId, ...skill] = target.split("/");
  return parseInput(policyInputSchema, {
    name: fields.name,
    version: fields.version,
    agentId: agentId || null,
    skillId: skill.join("/") || null,
    tool: fields.tool,
    minRisk: fields.minRisk,
    conditions: conditions.split("\n").filter((line) => line.trim()),
    effect,
    ...((!effect || effect === "review") && {
      risk: fields.risk,
      lifetimeSeconds: lifetime ? Math.round(Number(lifetime) * Number(unit)) : null,
      requiredApprovals: Number(requiredApprovals),
      teamIds: Object.keys(fields).flatMap((key) => /^team\.(.+)/.exec(key)?.[1] ?? []),
      starterMayDecide: !fields.barsStarter,
    }),
  });
}

export const deletePolicyAction = serverAction(byId(deletePolicy));
