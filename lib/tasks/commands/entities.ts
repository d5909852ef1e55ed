import { type InferEntity, p } from "@mikro-orm/core";
import { column, defineTable } from "@/lib/platform/db/table";
import { inTask, ofTask } from "../entities";

export const COMMAND_ACTIONS = ["send", "cancelTask"] as const;
export const COMMAND_STATUSES = ["pending", "dispatching", "succeeded", "failed", "uncertain"] as const;
export const RESOLUTIONS = ["dismissed", "resent", "withdrawn"] as const;

export const TaskCommand = defineTable("task_commands", {
  properties: {
    id: p.uuid().primary(),
    ...inTask,
    sequence: column.sequence,
    membershipId: p.uuid().nullable(),
    /** The request whose decision it carries. No other command passes a hold. */
    approvalId: p.uuid().nullable(),
    /** Whether that decision is a no. */
    isRefusal: p.boolean().default(false),
    action: p.enum(COMMAND_ACTIONS),
    idempotencyKey: p.text(),
    /** Of the whole request, to tell a retry from another request under the same key. */
    payloadDigest: p.text(),
    payloadObjectKey: p.text().nullable(),
    messageId: p.uuid(),
    skillId: p.text().nullable(),
    /** Allowed by a grant for one skill, and so never to be sent unrouted. */
    skillBound: p.boolean().default(false),
    /** Whether this message is to start the task at the agent. */
    opensTask: p.boolean().default(false),
    /** Whether a gateway passes it on for a client. */
    isRelayed: p.boolean().default(false),
    /** The pause that its author saw, or null if they saw none. */
    pauseId: p.text().nullable(),
    status: p.enum(COMMAND_STATUSES).default("pending"),
    /** How a failed or uncertain command stopped needing a person. */
    resolution: p.enum(RESOLUTIONS).nullable(),
    resultJson: p.json<{ remoteTaskId: string | null }>().nullable(),
    lastError: p.text().nullable(),
    lastCheck: p.text().nullable(),
    checkedAt: column.time.nullable(),
    createdAt: column.createdAt,
    updatedAt: column.createdAt,
  },
  uniques: [
    { name: "uq_task_commands_organization_id", properties: ["organizationId", "id"] },
    { name: "uq_task_commands_idempotency_key", properties: ["organizationId", "idempotencyKey"] },
    // However the code above it fails, an approval goes out once, and a pause takes a refusal once.
    {
      name: "uq_task_commands_approval",
      properties: ["approvalId"],
      where: "approval_id is not null and not is_refusal",
    },
    {
      name: "uq_task_commands_refusal",
      properties: ["approvalId", "pauseId"],
      where: "is_refusal and status <> 'failed'",
    },
  ],
  indexes: [
    { name: "ix_task_commands_task", properties: ["taskId", "sequence"] },
    {
      name: "ix_task_commands_redacted",
      properties: ["messageId"],
      where: "opens_task and payload_object_key is null",
    },
    {
      name: "ix_task_commands_troubled",
      properties: ["taskId"],
      where: "status in ('failed', 'uncertain') and resolution is null",
    },
  ],
  references: { ...ofTask, membership_id: "memberships", approval_id: "decision_requests" },
});
export type TaskCommand = InferEntity<typeof TaskCommand>;
