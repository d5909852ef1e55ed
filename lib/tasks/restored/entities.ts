import { defineEntity, p } from "@mikro-orm/core";
import { column, table } from "@/lib/platform/db/table";

/** A task that was open when its store was restored, until an administrator releases it. */
export const RestoredTask = table(
  defineEntity({
    name: "RestoredTask",
    tableName: "restored_tasks",
    properties: { organizationId: p.uuid(), taskId: p.uuid().primary(), restoredAt: column.time },
  }),
  { task_id: "tasks" },
);
