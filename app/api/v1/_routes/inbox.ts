import { z } from "zod";
import {
  actOnTasks,
  bulkResultSchema,
  bulkSchema,
  countsSchema,
  countViews,
  deleteView,
  getOverview,
  inboxItemSchema,
  inboxQuerySchema,
  listInbox,
  listViews,
  itemFilterSchema,
  newViewSchema,
  overviewQuerySchema,
  overviewSchema,
  savedViewSchema,
  saveView,
  snooze,
  snoozeInputSchema,
  snoozeSchema,
  unsnooze,
} from "@/lib/inbox";
import { pageSchema } from "@/lib/platform/paging";
import { operation, pagedList } from "./operation";

export const inboxOperations = [
  operation("listInbox", "GET /inbox", {
    summary: "List a view of the inbox: waiting tasks by urgency, other tasks newest first",
    query: inboxQuerySchema,
    answer: pageSchema(inboxItemSchema),
    handle: ({ actor, query }) => listInbox(actor, query),
  }),
  operation("countInbox", "GET /inbox/counts", {
    summary: "Count the tasks in each view of the inbox",
    query: itemFilterSchema,
    answer: countsSchema,
    handle: ({ actor, query }) => countViews(actor, query),
  }),
  operation("getOverview", "GET /inbox/overview", {
    summary: "Get statistics: what is waiting, the time to a decision, and outcomes by agent and day",
    query: overviewQuerySchema,
    answer: overviewSchema,
    handle: ({ actor, query }) => getOverview(actor, query),
  }),
  operation("actOnTasks", "POST /inbox/bulk", {
    summary: "Apply one action to several tasks, with a result for each",
    body: bulkSchema,
    idempotent: true,
    answer: z.object({ items: z.array(bulkResultSchema) }),
    handle: async ({ actor, body, key }) => ({ items: await actOnTasks(actor, body, key) }),
  }),
  operation("listViews", "GET /inbox/views", {
    summary: "List the caller's saved views and those of their teams",
    ...pagedList(savedViewSchema),
    handle: ({ actor, query }) => listViews(actor, query),
  }),
  operation("saveView", "POST /inbox/views", {
    summary: "Save a view; it replaces any view of the caller's with the same name",
    body: newViewSchema,
    statuses: [201],
    answer: savedViewSchema,
    handle: ({ actor, body }) => saveView(actor, body),
  }),
  operation("deleteView", "DELETE /inbox/views/{id}", {
    summary: "Delete a saved view",
    handle: ({ actor, param }) => deleteView(actor, param("id")),
  }),
  operation("snooze", "PUT /tasks/{id}/snooze", {
    summary: "Snooze a task: hide it from the caller's needs-you view for a while",
    body: snoozeInputSchema,
    answer: snoozeSchema,
    handle: ({ actor, param, body }) => snooze(actor, param("id"), body),
  }),
  operation("unsnooze", "DELETE /tasks/{id}/snooze", {
    summary: "Bring a snoozed task back",
    handle: ({ actor, param }) => unsnooze(actor, param("id")),
  }),
];
