import { p } from "@mikro-orm/core";
import { MESSAGE_ROLES } from "@/lib/model/messages";
import type { Part } from "@/lib/model/parts";
import { column, defineTable } from "@/lib/platform/db/table";
import { ofTask } from "../entities";
import type { Projection } from "./projection";

const inProjection = {
  organizationId: p.uuid(),
  taskId: p.uuid().primary(),
  projectionVersion: p.integer().primary(),
};

/** Not jsonb, which would reorder the keys of what an agent sent. */
const partsJson = p.json<Part[]>().columnType("json");

/** What a read needs to know of `parts_json`, which can be many megabytes, without fetching it. */
const measured = {
  bytes: p.integer().generated("(octet_length(parts_json::text)) stored"),
  hasData: p.boolean().generated(`(parts_json::text ~~ '%"data"%'::text) stored`),
};

export const TaskProjection = defineTable("task_projections", {
  properties: { ...inProjection, stateJson: p.json<Projection>().columnType("json") },
  references: ofTask,
});

export const MessageProjection = defineTable("message_projections", {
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
  references: ofTask,
});

export const ArtifactProjection = defineTable("artifact_projections", {
  properties: {
    ...inProjection,
    remoteArtifactId: p.text().primary(),
    position: p.bigint("number"),
    name: p.text().nullable(),
    description: p.text().nullable(),
    ended: p.boolean(),
    createdAt: column.time,
  },
  references: ofTask,
});

/** An artifact's content is its segments in order, so a chunk costs one small row however long the text is. */
export const ArtifactSegment = defineTable("artifact_segments", {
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
  references: ofTask,
});

export const ArtifactAccess = defineTable("artifact_access", {
  properties: {
    organizationId: p.uuid(),
    taskId: p.uuid().primary(),
    digest: p.text().primary(),
    size: p.integer(),
  },
  references: ofTask,
});

/** What the task's messages name in `referenceTaskIds`, whether or not Taskbay has such a task. */
export const TaskReference = defineTable("task_references", {
  properties: { organizationId: p.uuid(), taskId: p.uuid().primary(), remoteTaskId: p.text().primary() },
  indexes: [{ name: "ix_task_references_remote", properties: ["organizationId", "remoteTaskId"] }],
  references: ofTask,
});
