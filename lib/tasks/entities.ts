import { defineEntity, type InferEntity, p } from "@mikro-orm/core";
import { MESSAGE_ROLES } from "@/lib/model/messages";
import type { Part } from "@/lib/model/parts";
import type { TaskState } from "@/lib/model/states";
import { appendOnly, column, inOrganization, table } from "@/lib/platform/db/table";
import { dueIndex, leaseColumns } from "@/lib/platform/leases";
import { type EntryKind, SOURCES } from "./ledger/entry";
import { CONDITIONS, HOLDS, type Projection, TASK_KINDS, WAITS } from "./projection/projection";

export const COMMAND_ACTIONS = ["send", "cancelTask"] as const;
export const COMMAND_STATUSES = ["pending", "dispatching", "succeeded", "failed", "uncertain"] as const;
export const RESOLUTIONS = ["dismissed", "resent", "withdrawn"] as const;

const inTask = { organizationId: p.uuid(), taskId: p.uuid() };
const inProjection = {
  organizationId: p.uuid(),
  taskId: p.uuid().primary(),
  projectionVersion: p.integer().primary(),
};
const ofTask = { task_id: "tasks" };

/** Not jsonb, which would reorder the keys of what an agent sent. */
const partsJson = p.json<Part[]>().columnType("json");

/** What a read needs to know of `parts_json`, which can be many megabytes, without fetching it. */
const measured = {
  bytes: p.integer().generated("(octet_length(parts_json::text)) stored"),
  hasData: p.boolean().generated(`(parts_json::text ~~ '%"data"%'::text) stored`),
};

export const Task = table(
  defineEntity({
    name: "Task",
    tableName: "tasks",
    properties: {
      ...inOrganization,
      agentId: p.uuid(),
      tenant: p.text(),
      skillId: p.text().nullable(),
      startedByMembershipId: p.uuid().nullable(),
      /** Whether it was started elsewhere. */
      imported: p.boolean().default(false),
      remoteTaskId: p.text().nullable(),
      remoteContextId: p.text().nullable(),
      kind: p.enum(TASK_KINDS).default("task"),
      state: p.text().$type<TaskState>().default("TASK_STATE_UNSPECIFIED"),
      condition: p.enum(CONDITIONS).nullable(),
      hold: p.enum(HOLDS).nullable(),
      waitsFor: p.enum(WAITS).nullable(),
      waitingSince: column.time.nullable(),
      title: p.text().default(""),
      projectionVersion: p.integer(),
      eventCount: p.integer().default(0),
      /** Set while chunks are the only news since the projection was written. It then stands for its `position`. */
      chunkPosition: p.bigint("number").nullable(),
      /** Set while the newest event is a snapshot, so that the same one again is not recorded. */
      lastSnapshotKey: p.text().nullable(),
      version: p.integer().default(1),
      remoteUpdatedAt: column.time.nullable(),
      terminalAt: column.time.nullable(),
      /** The tombstone: its content is gone, and nothing may bring it back. */
      redactedAt: column.time.nullable(),
      createdAt: column.createdAt,
      updatedAt: column.createdAt,
    },
    uniques: [
      { name: "uq_tasks_organization_id", properties: ["organizationId", "id"] },
      { name: "uq_tasks_remote_identity", properties: ["agentId", "tenant", "remoteTaskId"] },
    ],
    indexes: [
      { name: "ix_tasks_agent", properties: ["organizationId", "agentId", "id"] },
      { name: "ix_tasks_imported", properties: ["agentId", "createdAt"], where: "imported" },
      // It holds all that the inbox asks of a task in order to count or place it. Open tasks lie far apart in the table.
      {
        name: "ix_tasks_open",
        properties: ["organizationId", "id"],
        include: [
          "agentId",
          "skillId",
          "startedByMembershipId",
          "waitsFor",
          "waitingSince",
          "hold",
          "terminalAt",
        ],
        where: "terminal_at is null",
      },
      {
        name: "ix_tasks_done",
        properties: ["organizationId", "terminalAt", "id"],
        where: "terminal_at is not null",
      },
      {
        name: "ix_tasks_agent_done",
        properties: ["organizationId", "agentId", "terminalAt", "id"],
        where: "terminal_at is not null",
      },
      {
        name: "ix_tasks_retained",
        properties: ["organizationId", "terminalAt", "id"],
        where: "terminal_at is not null and redacted_at is null",
      },
      // Finds what an upgrade has to rebuild.
      {
        name: "ix_tasks_projected",
        properties: ["projectionVersion"],
        where: "redacted_at is null and (terminal_at is null or condition is not null)",
      },
      // Written once, when the task ends. Open tasks are few enough to be read.
      {
        name: "ix_tasks_title",
        expression:
          "create index ix_tasks_title on tasks using gin (trigrams_of(title), (array[agent_id])) where terminal_at is not null",
      },
      // A hash, because an agent's context ID can be too long for a B-tree.
      {
        name: "ix_tasks_context",
        expression: "create index ix_tasks_context on tasks using hash (remote_context_id)",
      },
    ],
    checks: [{ name: "ck_tasks_redacted", expression: "redacted_at is null or terminal_at is not null" }],
    triggers: [
      {
        name: "tombstone",
        timing: "before",
        events: ["update"],
        body: `if old.redacted_at is not null and (new.redacted_at, new.title, new.event_count)
  is distinct from (old.redacted_at, old.title, old.event_count) then
  raise exception 'a redacted task never has content again';
end if;
return new`,
      },
      {
        name: "guard",
        timing: "before",
        events: ["update"],
        body: `if new.version <> old.version + 1 then
  raise exception 'a write to a task must advance its version by one';
elsif (new.id, new.organization_id, new.agent_id, new.tenant, new.skill_id)
  is distinct from (old.id, old.organization_id, old.agent_id, old.tenant, old.skill_id) then
  raise exception 'the agent, tenant and skill of a task never change';
elsif old.remote_task_id is not null and new.remote_task_id is distinct from old.remote_task_id then
  raise exception 'the remote ID of a task never changes';
elsif old.terminal_at is not null and new.terminal_at is null then
  raise exception 'a finished task never reopens';
end if;
return new`,
      },
    ],
  }),
  { agent_id: "agents", started_by_membership_id: "memberships" },
);
export type Task = InferEntity<typeof Task>;

export const TaskEvent = table(
  defineEntity({
    name: "TaskEvent",
    tableName: "task_events",
    properties: {
      id: p.uuid().primary(),
      ...inTask,
      sequence: column.sequence,
      source: p.enum(SOURCES),
      sourceKey: p.text(),
      eventKind: p.text().$type<EntryKind>(),
      payloadDigest: p.text(),
      payloadJson: p.json<object>().columnType("json"),
      /** The stream connection that carried the event. */
      sessionId: p.uuid().nullable(),
      /** The command that the event answers or is about. */
      requestId: p.uuid().nullable(),
      traceId: p.text().nullable(),
      projectionVersion: p.integer(),
      receivedAt: column.time,
    },
    uniques: [{ name: "uq_task_events_source_key", properties: ["taskId", "source", "sourceKey"] }],
    indexes: [{ name: "ix_task_events_sequence", properties: ["taskId", "sequence"] }],
    triggers: [
      { ...appendOnly, events: ["update", "truncate"] },
      {
        name: "redacted_only",
        timing: "before",
        events: ["delete"],
        body: `if not exists (select from tasks where id = old.task_id and redacted_at is not null) then
  raise exception '% is append-only', tg_table_name;
end if;
return old`,
      },
    ],
  }),
  ofTask,
);

export const TaskProjection = table(
  defineEntity({
    name: "TaskProjection",
    tableName: "task_projections",
    properties: { ...inProjection, stateJson: p.json<Projection>().columnType("json") },
  }),
  ofTask,
);

export const MessageProjection = table(
  defineEntity({
    name: "MessageProjection",
    tableName: "message_projections",
    properties: {
      ...inProjection,
      remoteMessageId: p.text().primary(),
      position: p.bigint("number"),
      role: p.enum(MESSAGE_ROLES),
      partsJson,
      ...measured,
      /** How far a message that comes in pieces has come. */
      progressJson: p.json().columnType("json").nullable(),
      createdAt: column.time,
    },
  }),
  ofTask,
);

export const ArtifactProjection = table(
  defineEntity({
    name: "ArtifactProjection",
    tableName: "artifact_projections",
    properties: {
      ...inProjection,
      remoteArtifactId: p.text().primary(),
      position: p.bigint("number"),
      name: p.text().nullable(),
      ended: p.boolean(),
      createdAt: column.time,
    },
  }),
  ofTask,
);

/** An artifact's content is its segments in order, so a chunk costs one small row however long the text is. */
export const ArtifactSegment = table(
  defineEntity({
    name: "ArtifactSegment",
    tableName: "artifact_segments",
    properties: {
      ...inProjection,
      remoteArtifactId: p.text().primary(),
      position: p.bigint("number").primary(),
      merged: p.boolean(),
      partsJson,
      ...measured,
    },
    indexes: [
      {
        name: "ix_artifact_segments_unmerged",
        properties: ["taskId", "remoteArtifactId"],
        where: "not merged",
      },
    ],
  }),
  ofTask,
);

export const ArtifactAccess = table(
  defineEntity({
    name: "ArtifactAccess",
    tableName: "artifact_access",
    properties: {
      organizationId: p.uuid(),
      taskId: p.uuid().primary(),
      digest: p.text().primary(),
      size: p.integer(),
    },
  }),
  ofTask,
);

/** Every object that the task's ledger or commands name, so that collection need not read those. */
export const TaskObject = table(
  defineEntity({
    name: "TaskObject",
    tableName: "task_objects",
    properties: { organizationId: p.uuid(), taskId: p.uuid().primary(), digest: p.text().primary() },
    indexes: [{ name: "ix_task_objects_digest", properties: ["organizationId", "digest"] }],
  }),
  ofTask,
);

/** What the task's messages name in `referenceTaskIds`, whether or not Taskbay has such a task. */
export const TaskReference = table(
  defineEntity({
    name: "TaskReference",
    tableName: "task_references",
    properties: { organizationId: p.uuid(), taskId: p.uuid().primary(), remoteTaskId: p.text().primary() },
    indexes: [{ name: "ix_task_references_remote", properties: ["organizationId", "remoteTaskId"] }],
  }),
  ofTask,
);

/** The words of the task with the same ID. The row is due while it lags behind the task. */
export const TaskSearch = table(
  defineEntity({
    name: "TaskSearch",
    tableName: "task_search",
    properties: {
      ...inOrganization,
      terms: p.text().columnType("tsvector").nullable(),
      /** How much text it was made from. */
      characters: p.integer().default(0),
      /** The task's, when the terms were made. With these a search picks its page before it reads any task. */
      agentId: p.uuid().nullable(),
      terminalAt: column.time.nullable(),
      ...leaseColumns,
    },
    indexes: [
      dueIndex("task_search"),
      // Apart, so that a search of open work reads no history. GIN takes a UUID only in an array.
      ...Object.entries({ ix_task_search_open: "is null", ix_task_search_done: "is not null" }).map(
        ([name, ended]) => ({
          name,
          expression: `create index ${name} on task_search using gin (terms, (array[agent_id])) where terminal_at ${ended}`,
        }),
      ),
    ],
  }),
  { id: "tasks" },
);

export const TaskCommand = table(
  defineEntity({
    name: "TaskCommand",
    tableName: "task_commands",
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
  }),
  { ...ofTask, membership_id: "memberships", approval_id: "decision_requests" },
);
export type TaskCommand = InferEntity<typeof TaskCommand>;

export const TaskSubscription = table(
  defineEntity({
    name: "TaskSubscription",
    tableName: "task_subscriptions",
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
  }),
  ofTask,
);
export type TaskSubscription = InferEntity<typeof TaskSubscription>;
