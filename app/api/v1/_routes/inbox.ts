import { z } from "zod";
import * as inbox from "@/lib/inbox";
import { pageSchema } from "@/lib/platform/paging";
import { operation, pagedList } from "./operation";

export const inboxOperations = [
  operation("listInbox", "GET /inbox", {
    summary: "List a view of the inbox: waiting tasks by urgency, other tasks newest first",
    query: inbox.inboxQuerySchema,
    answer: pageSchema(inbox.inboxItemSchema),
    handle: ({ actor, query }) => inbox.listInbox(actor, query),
  }),
  operation("countInbox", "GET /inbox/counts", {
    summary: "Count the tasks in each view of the inbox",
    query: inbox.itemFilterSchema,
    answer: inbox.countsSchema,
    handle: ({ actor, query }) => inbox.countViews(actor, query),
  }),
  operation("getOverview", "GET /inbox/overview", {
    summary: "Get statistics: what is waiting, the time to a decision, and outcomes by agent and day",
    query: inbox.overviewQuerySchema,
    answer: inbox.overviewSchema,
    handle: ({ actor, query }) => inbox.getOverview(actor, query),
  }),
  operation("actOnTasks", "POST /inbox/bulk", {
    summary: "Apply one action to several tasks, with a result for each",
    body: inbox.bulkSchema,
    idempotent: true,
    answer: z.object({ items: z.array(inbox.bulkResultSchema) }),
    handle: async ({ actor, body, key }) => ({ items: await inbox.actOnTasks(actor, body, key) }),
  }),
  operation("listViews", "GET /inbox/views", {
    summary: "List the caller's saved views and those of their teams",
    ...pagedList(inbox.savedViewSchema),
    handle: ({ actor, query }) => inbox.listViews(actor, query),
  }),
  operation("saveView", "POST /inbox/views", {
    summary: "Save a view; it replaces any view of the caller's with the same name",
    body: inbox.newViewSchema,
    statuses: [201],
    answer: inbox.savedViewSchema,
    handle: ({ actor, body }) => inbox.saveView(actor, body),
  }),
  operation("deleteView", "DELETE /inbox/views/{id}", {
    summary: "Delete a saved view",
    handle: ({ actor, param }) => inbox.deleteView(actor, param("id")),
  }),
  operation("snooze", "PUT /tasks/{id}/snooze", {
    summary: "Snooze a task: hide it from the caller's needs-you view for a while",
    body: inbox.snoozeInputSchema,
    answer: inbox.snoozeSchema,
    handle: ({ actor, param, body }) => inbox.snooze(actor, param("id"), body),
  }),
  operation("unsnooze", "DELETE /tasks/{id}/snooze", {
    summary: "Bring a snoozed task back",
    handle: ({ actor, param }) => inbox.unsnooze(actor, param("id")),
  }),
];
