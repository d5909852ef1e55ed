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
  narrowingSchema,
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
import { pageQuerySchema, pageSchema } from "@/lib/platform/paging";
import { operation } from "./operation";

export const inboxOperations = [
  operation(
    {
      id: "listInbox",
      method: "GET",
      path: "/inbox",
      summary: "List a view of the inbox: what waits by urgency, the rest newest first",
      query: inboxQuerySchema,
      answer: pageSchema(inboxItemSchema),
    },
    ({ actor, query }) => listInbox(actor, query),
  ),
  operation(
    {
      id: "countInbox",
      method: "GET",
      path: "/inbox/counts",
      summary: "Count every view, under the same filters",
      query: narrowingSchema,
      answer: countsSchema,
    },
    ({ actor, query }) => countViews(actor, query),
  ),
  operation(
    {
      id: "getOverview",
      method: "GET",
      path: "/inbox/overview",
      summary: "What waits now, time to decision, and outcomes by agent and day",
      query: overviewQuerySchema,
      answer: overviewSchema,
    },
    ({ actor, query }) => getOverview(actor, query),
  ),
  operation(
    {
      id: "actOnTasks",
      method: "POST",
      path: "/inbox/bulk",
      summary: "Do one thing to several tasks, with a result for each",
      body: bulkSchema,
      idempotent: true,
      answer: z.object({ items: z.array(bulkResultSchema) }),
    },
    async ({ actor, body, key }) => ({ items: await actOnTasks(actor, body, key) }),
  ),
  operation(
    {
      id: "listViews",
      method: "GET",
      path: "/inbox/views",
      summary: "List the caller's saved views and those of their teams",
      query: pageQuerySchema,
      answer: pageSchema(savedViewSchema),
    },
    ({ actor, query }) => listViews(actor, query),
  ),
  operation(
    {
      id: "saveView",
      method: "POST",
      path: "/inbox/views",
      summary: "Save a view, in place of the caller's own with that name",
      body: newViewSchema,
      statuses: [201],
      answer: savedViewSchema,
    },
    ({ actor, body }) => saveView(actor, body),
  ),
  operation(
    {
      id: "deleteView",
      method: "DELETE",
      path: "/inbox/views/{id}",
      summary: "Delete a saved view",
      answer: z.object({}),
    },
    ({ actor, param }) => deleteView(actor, param("id")).then(() => ({})),
  ),
  operation(
    {
      id: "snooze",
      method: "PUT",
      path: "/tasks/{id}/snooze",
      summary: "Take a task out of the caller's needs-you for a while",
      body: snoozeInputSchema,
      answer: snoozeSchema,
    },
    ({ actor, param, body }) => snooze(actor, param("id"), body),
  ),
  operation(
    {
      id: "unsnooze",
      method: "DELETE",
      path: "/tasks/{id}/snooze",
      summary: "Bring a snoozed task back",
      answer: z.object({}),
    },
    ({ actor, param }) => unsnooze(actor, param("id")).then(() => ({})),
  ),
];
