import { z } from "zod";
import { idSchema, oneOf } from "@/lib/platform/input";
import { LIMITS } from "@/lib/platform/limits";
import { seenVersionSchema, versionSchema } from "@/lib/platform/versions";
import { CAUSES, TARGET_TYPES } from "../entities";

export type EscalationCause = (typeof CAUSES)[number];

const stepSchema = z.strictObject({
  afterSeconds: z
    .int()
    .min(0)
    .max(90 * 86_400, "must be at most 90 days")
    .describe("Counted from when the wait began, or from the due time."),
  targetType: oneOf(TARGET_TYPES),
  targetId: idSchema,
});

export const escalationInputSchema = z
  .strictObject({
    agentId: idSchema
      .nullish()
      .describe("By default every agent that has no policy of its own for this cause."),
    cause: oneOf(CAUSES),
    version: seenVersionSchema,
    steps: z
      .array(stepSchema)
      .min(1)
      .max(LIMITS.escalationSteps)
      .describe("They fire in the order of their times."),
  })
  .superRefine(({ cause, steps }, context) => {
    const at = steps.findIndex(({ afterSeconds }) => afterSeconds === 0);
    const message = "must leave people some time. Only an overdue task can be escalated at once";
    if (cause !== "overdue" && at >= 0)
      context.addIssue({ code: "custom", path: ["steps", at, "afterSeconds"], message });
  });
export type EscalationInput = z.infer<typeof escalationInputSchema>;

export const escalationPolicySchema = z
  .object({
    id: z.uuid(),
    agentId: z.uuid().nullable(),
    agentName: z.string().nullable(),
    cause: z.enum(CAUSES),
    version: versionSchema,
    steps: z.array(
      z.object({
        afterSeconds: z.int(),
        targetType: z.enum(TARGET_TYPES),
        targetId: z.uuid(),
        targetName: z.string().nullable().describe("Null once the member or the team has been removed."),
      }),
    ),
  })
  .meta({ id: "EscalationPolicy" });
export type EscalationPolicyView = z.infer<typeof escalationPolicySchema>;
