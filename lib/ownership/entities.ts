import { type InferEntity, p } from "@mikro-orm/core";
import { appendOnly, column, defineTable, inOrganization } from "@/lib/platform/db/table";
import { dueIndex, leaseColumns } from "@/lib/platform/leases";

export const EVENT_KINDS = [
  "assigned",
  "claimed",
  "released",
  "due_set",
  "due_cleared",
  "escalated",
] as const;
export const CAUSES = ["unclaimed", "undecided", "overdue"] as const;
export const TARGET_TYPES = ["membership", "team"] as const;

export interface EscalationStep {
  afterSeconds: number;
  targetType: (typeof TARGET_TYPES)[number];
  targetId: string;
}

export const TaskAssignment = defineTable("task_assignments", {
  properties: {
    ...inOrganization,
    taskId: p.uuid(),
    assigneeMembershipId: p.uuid().nullable(),
    /** Null while the assignee has only been given the task, and has not taken it up. */
    claimedAt: column.time.nullable(),
    /** When a person last changed the owner. */
    handedAt: column.time.nullable(),
    dueAt: column.time.nullable(),
    /** The latest step that fired, until a person changes the owner or the due time. */
    escalationLevel: p.integer().default(0),
    escalatedAt: column.time.nullable(),
  },
  uniques: [{ name: "uq_task_assignments_task", properties: ["taskId"] }],
  indexes: [{ name: "ix_task_assignments_assignee", properties: ["assigneeMembershipId", "taskId"] }],
  references: { task_id: "tasks", assignee_membership_id: "memberships" },
});
export type TaskAssignment = InferEntity<typeof TaskAssignment>;

export const TaskAssignmentEvent = defineTable("task_assignment_events", {
  properties: {
    ...inOrganization,
    taskId: p.uuid(),
    sequence: column.sequence,
    kind: p.enum(EVENT_KINDS),
    /** Null for Taskbay itself. */
    actorMembershipId: p.uuid().nullable(),
    /** The owner and the due time after it. */
    assigneeMembershipId: p.uuid().nullable(),
    dueAt: column.time.nullable(),
    /** The rest is of an escalation. Its subject tells one wait of the task from the next. */
    cause: p.enum(CAUSES).nullable(),
    subject: p.text().nullable(),
    step: p.integer().nullable(),
    targetName: p.text().nullable(),
    reachedJson: p.json<string[]>().nullable(),
    createdAt: column.createdAt,
  },
  // However many workers find it due, a step fires once.
  uniques: [{ name: "uq_task_assignment_events_step", properties: ["taskId", "cause", "subject", "step"] }],
  triggers: [appendOnly],
  references: { task_id: "tasks", actor_membership_id: "memberships", assignee_membership_id: "memberships" },
});
export type TaskAssignmentEvent = InferEntity<typeof TaskAssignmentEvent>;

export const TaskNote = defineTable("task_notes", {
  properties: {
    ...inOrganization,
    taskId: p.uuid(),
    authorMembershipId: p.uuid(),
    noteKey: p.text(),
    body: p.text(),
    mentionsJson: p.json<string[]>(),
    createdAt: column.createdAt,
  },
  uniques: [{ name: "uq_task_notes_key", properties: ["organizationId", "noteKey"] }],
  indexes: [{ name: "ix_task_notes_task", properties: ["taskId", "id"] }],
  triggers: [appendOnly],
  references: { task_id: "tasks", author_membership_id: "memberships" },
});

export const EscalationPolicy = defineTable("escalation_policies", {
  properties: {
    ...inOrganization,
    /** Null for every agent that has no policy of its own for this cause. */
    agentId: p.uuid().nullable(),
    cause: p.enum(CAUSES),
    stepsJson: p.json<EscalationStep[]>(),
    ...leaseColumns,
  },
  uniques: [
    { name: "uq_escalation_policies_agent", properties: ["agentId", "cause"] },
    {
      name: "uq_escalation_policies_all",
      properties: ["organizationId", "cause"],
      where: "agent_id is null",
    },
  ],
  indexes: [dueIndex("escalation_policies")],
  references: { organization_id: "organizations", agent_id: "agents" },
});
export type EscalationPolicy = InferEntity<typeof EscalationPolicy>;

/** The member with the same ID is away. */
export const Absence = defineTable("member_absences", {
  properties: { ...inOrganization, until: column.time.nullable() },
  references: { id: "memberships" },
});
