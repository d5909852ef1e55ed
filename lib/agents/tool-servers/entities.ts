import { type InferEntity, p } from "@mikro-orm/core";
import { column, defineTable, inOrganization } from "@/lib/platform/db/table";

/** A tool as it was last seen, and as an administrator accepted it. Rules approve its calls only while the two agree. */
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
    changedAt: column.time,
  },
  uniques: [{ name: "uq_tools_name", properties: ["agentId", "name"] }],
  references: { agent_id: "agents" },
});
export type Tool = InferEntity<typeof Tool>;
