import { z } from "zod";
import { RISKS } from "@/lib/a2a/dialects/action";
import { idSchema, oneOf, shortText } from "@/lib/platform/input";
import { readCondition, writeCondition } from "./condition";

const EFFECTS = ["review", "approve", "reject"] as const;

const conditionSchema = shortText(500).transform((text, context) => {
  const condition = readCondition(text);
  if (!("problem" in condition)) return writeCondition(condition);
  context.addIssue({ code: "custom", message: `"${text}" ${condition.problem}` });
  return z.NEVER;
});

const fields = {
  name: shortText(120).min(1),
  agentId: idSchema.nullable().default(null),
  skillId: shortText(500).min(1).nullable().default(null),
  tool: shortText()
    .regex(/^[^*,]+\*?$|^\*$/, "must be one tool's name, which may end in *")
    .nullable()
    .default(null),
  minRisk: oneOf(RISKS).nullable().default(null).describe("Matches this risk and higher ones."),
  conditions: z.array(conditionSchema).max(20).default([]).describe("Such as `amount > 500`. All must hold."),
  effect: oneOf(EFFECTS).default("review"),
  risk: oneOf(RISKS).nullable().default(null).describe("The risk that it sets."),
  lifetimeSeconds: z
    .int()
    .min(60, "must be at least a minute")
    .max(30 * 86_400, "must be at most 30 days")
    .nullable()
    .default(null),
  requiredApprovals: z.int().min(1).max(20).default(1),
  teamIds: z.array(idSchema).max(10).default([]).describe("A different person from each must approve."),
  starterMayDecide: z.boolean().default(true),
};

export const policyInputSchema = z
  .strictObject(fields)
  .refine(({ effect, minRisk }) => effect !== "approve" || !minRisk, {
    path: ["minRisk"],
    message: "a rule cannot approve by risk, which the agent declares for itself",
  })
  .refine((rule) => rule.effect === "review" || (rule.requiredApprovals === 1 && rule.teamIds.length === 0), {
    path: ["effect"],
    message: "a rule that decides by itself asks for no approvals and no teams",
  })
  .refine(({ skillId, agentId }) => !skillId || agentId, { path: ["skillId"], message: "needs an agent" });
export type PolicyInput = z.infer<typeof policyInputSchema>;

const teamSchema = z.object({ id: z.uuid(), name: z.string() });
export type Team = z.infer<typeof teamSchema>;

export const policySchema = z
  .object({
    id: z.uuid(),
    ...fields,
    agentName: z.string().nullable(),
    teams: z.array(teamSchema),
    shortfall: z.string().nullable().describe("Set when too few people are left to meet it."),
  })
  .meta({ id: "ApprovalPolicy" });
export type PolicyView = z.infer<typeof policySchema>;
export type Policy = Omit<PolicyView, "shortfall">;

/** A stored format: `policy_json`. */
export const termsSchema = z
  .object({
    policies: z.array(
      z.object({
        id: z.uuid(),
        name: z.string(),
        certain: z.boolean().describe("False when it applies because it could not be evaluated."),
      }),
    ),
    automatic: z.enum(["approve", "reject"]).nullable(),
    risk: z.enum(RISKS),
    lifetimeSeconds: z.int(),
    requiredApprovals: z.int(),
    teams: z.array(teamSchema),
    starterMayDecide: z.boolean(),
  })
  .meta({ id: "Terms", description: "What the matching policies came to when the request opened." });
export type Terms = z.infer<typeof termsSchema>;

export const trialSchema = z.object({
  tried: z.int().describe("How many of the latest requests it was tried on."),
  shortfall: z.string().nullable(),
  matches: z.array(
    z.object({
      approvalId: z.uuid(),
      title: z.string(),
      agentName: z.string(),
      certain: z.boolean(),
      terms: termsSchema,
    }),
  ),
});
export type Trial = z.infer<typeof trialSchema>;
