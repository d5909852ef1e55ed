import { p } from "@mikro-orm/core";
import { defineTable } from "@/lib/platform/db/table";
import { dueIndex, leaseColumns } from "@/lib/platform/leases";

/** Of the organization with the same ID, and the job that applies it. With no row, everything is kept. */
export const RetentionPolicy = defineTable("retention_policies", {
  properties: { id: p.uuid().primary(), days: p.integer(), ...leaseColumns },
  indexes: [dueIndex("retention_policies")],
  references: { id: "organizations" },
});
