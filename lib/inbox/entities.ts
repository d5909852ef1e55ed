import { p } from "@mikro-orm/core";
import { column, defineTable, inOrganization } from "@/lib/platform/db/table";
import type { ViewFilter } from "./schemas";

export const SavedView = defineTable("saved_views", {
  properties: {
    ...inOrganization,
    membershipId: p.uuid(),
    /** No foreign key: when its team is deleted, a view stays its author's. */
    teamId: p.uuid().nullable(),
    name: p.text(),
    filterJson: p.json<ViewFilter>(),
  },
  indexes: [{ name: "ix_saved_views_member", properties: ["organizationId", "membershipId"] }],
  references: { membership_id: "memberships" },
});

export const Snooze = defineTable("inbox_snoozes", {
  properties: {
    organizationId: p.uuid(),
    membershipId: p.uuid().primary(),
    taskId: p.uuid().primary(),
    until: column.time,
    /** Whatever comes up after this ends it. */
    snoozedAt: column.time,
  },
  references: { membership_id: "memberships", task_id: "tasks" },
});
