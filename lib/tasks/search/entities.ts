import { p } from "@mikro-orm/core";
import { column, defineTable, inOrganization } from "@/lib/platform/db/table";
import { dueIndex, leaseColumns } from "@/lib/platform/leases";

/** The words of the task with the same ID. The row is due while it lags behind the task. */
export const TaskSearch = defineTable("task_search", {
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
  references: { id: "tasks" },
});
