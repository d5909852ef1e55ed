import { p } from "@mikro-orm/core";
import { column, defineTable } from "@/lib/platform/db/table";

/** A task that was open when its store was restored, until an administrator releases it. */
export const RestoredTask = defineTable("restored_tasks", {
  properties: { organizationId: p.uuid(), taskId: p.uuid().primary(), restoredAt: column.time },
  references: { task_id: "tasks" },
});
