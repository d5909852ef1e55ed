import { type InferEntity, p } from "@mikro-orm/core";
import { column, defineTable, inOrganization } from "@/lib/platform/db/table";
import { dueIndex, leaseColumns } from "@/lib/platform/leases";
import { inTask, ofTask } from "../entities";

export const PUSH_STATUSES = ["pending", "registering", "active", "deleting", "deleted", "failed"] as const;

/** It holds no token: that is derived from its ID. */
export const PushRegistration = defineTable("task_push_registrations", {
  properties: {
    ...inOrganization,
    taskId: p.uuid(),
    status: p.enum(PUSH_STATUSES).default("pending"),
    /** Whether pushes are wanted. The row is due while the agent has yet to hear of that. */
    desired: p.boolean().default(true),
    /** Set for as long as the agent may have the registration. */
    remoteConfigId: p.text().nullable(),
    /** Null until a push has come. */
    windowStartedAt: column.time.nullable(),
    windowCount: p.integer().default(0),
    ...leaseColumns,
  },
  uniques: [{ name: "uq_task_push_registrations_task", properties: ["taskId"] }],
  indexes: [dueIndex("task_push_registrations")],
  references: { task_id: "tasks" },
});
export type PushRegistration = InferEntity<typeof PushRegistration>;

/** What a sweep has met in the pages so far. */
export interface SweepProgress {
  listed: number;
  newest: string | null;
  /** Whether it passed over a task that it may be able to adopt later. */
  deferred: boolean;
}

/** With an empty key, the sweep of an agent's ListTasks. With a task's ID, the memory that GetTask was refused. */
export const SyncCursor = defineTable("sync_cursors", {
  properties: {
    ...inOrganization,
    agentId: p.uuid(),
    tenant: p.text(),
    resourceKey: p.text(),
    status: p.enum(["pending", "syncing", "stopped", "unsupported"]),
    pageToken: p.text().nullable(),
    /** By the agent's clock: the newest change that a whole pass has seen. */
    watermark: column.time.nullable(),
    passJson: p.json<SweepProgress>().nullable(),
    refusedAt: column.time.nullable(),
    ...leaseColumns,
  },
  uniques: [
    {
      name: "uq_sync_cursors_resource",
      properties: ["organizationId", "agentId", "tenant", "resourceKey"],
    },
  ],
  indexes: [dueIndex("sync_cursors")],
  references: { agent_id: "agents" },
});
export type SyncCursor = InferEntity<typeof SyncCursor>;

/** For the agent with the same ID: until when the turns of each lane are given out, and its Retry-After. */
export const PollBudget = defineTable("poll_budgets", {
  properties: {
    ...inOrganization,
    running: column.time.nullable(),
    signIn: column.time.nullable(),
    waiting: column.time.nullable(),
    quietUntil: column.time.nullable(),
    recountedAt: column.createdAt,
  },
  references: { id: "agents" },
});

export const TaskSubscription = defineTable("task_subscriptions", {
  properties: {
    id: p.uuid().primary(),
    ...inTask,
    status: p.enum(["pending", "streaming", "stopped"]),
    /** Whether its next round is a mere poll, which waits for a turn in its agent's budget. */
    paced: p.boolean().default(true),
    turnAt: column.time.nullable(),
    /** Of the last command that went out. */
    traceparent: p.text().nullable(),
    ...leaseColumns,
  },
  uniques: [{ name: "uq_task_subscriptions_task", properties: ["taskId"] }],
  indexes: [dueIndex("task_subscriptions")],
  references: ofTask,
});
export type TaskSubscription = InferEntity<typeof TaskSubscription>;
