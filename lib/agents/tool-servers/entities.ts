import { type InferEntity, p } from "@mikro-orm/core";
import { column, defineTable, inOrganization } from "@/lib/platform/db/table";

/** Whether Taskbay's own check finds a tool. Some servers list one only to certain sessions, and a caller has no list. */
export const PRESENCES = ["listed", "seen_by_clients", "gone"] as const;

/** A tool as it was last seen, and as an administrator accepted it. Rules approve only calls under the accepted definition. */
export const Tool = defineTable("tools", {
  properties: {
    ...inOrganization,
    agentId: p.uuid(),
    name: p.text(),
    /** `ToolDefinition` as JSON. It is text because PostgreSQL's JSON functions refuse a NUL. */
    definition: p.text(),
    digest: p.text(),
    /** Null for a tool that is new. */
    acceptedDefinition: p.text().nullable(),
    acceptedDigest: p.text().nullable(),
    /** The definition that administrators were last told of, until it changes again. Accepting clears both. */
    reportedDigest: p.text().nullable(),
    reportedAt: column.time.nullable(),
    presence: p.text().$type<(typeof PRESENCES)[number]>(),
    changedAt: column.time,
    /** Up to an hour early, so that seeing a tool is seldom a write. */
    seenAt: column.time,
  },
  uniques: [{ name: "uq_tools_name", properties: ["agentId", "name"] }],
  indexes: [
    {
      name: "ix_tools_unaccepted",
      properties: ["agentId"],
      where: "digest is distinct from accepted_digest",
    },
  ],
  references: { agent_id: "agents" },
});
export type Tool = InferEntity<typeof Tool>;

/** A definition under which a call went to people. Its request names it by its digest, whatever becomes of the tool. */
export const ReviewedDefinition = defineTable("tool_definitions", {
  properties: { ...inOrganization, agentId: p.uuid(), digest: p.text(), definition: p.text() },
  uniques: [{ name: "uq_tool_definitions_digest", properties: ["agentId", "digest"] }],
  references: { agent_id: "agents" },
});
