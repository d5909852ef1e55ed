import { requireScope } from "@/lib/access";
import { callDetailsSchema, getCall } from "@/lib/calls";
import { type Export, EXPORT_MEDIA_TYPE, exportOrganization, exportTask } from "@/lib/operations/export";
import { getRetention, previewRetention, setRetention } from "@/lib/operations/retention/policy";
import { redactCall, redactTask } from "@/lib/operations/retention/redact-task";
import {
  previewQuerySchema,
  retentionPreviewSchema,
  retentionSchema,
} from "@/lib/operations/retention/schemas";
import { getTask, taskSchema } from "@/lib/tasks";
import {
  listRestoredTasks,
  releasedSchema,
  releaseInputSchema,
  releaseTasks,
  restoredTaskSchema,
} from "@/lib/tasks/restored";
import { download, operation, pagedList, streamOf } from "./operation";

const archive = ({ chunks, filename }: Export): Response =>
  download(streamOf(chunks), filename, EXPORT_MEDIA_TYPE);

export const dataOperations = [
  operation("redactTask", "POST /tasks/{id}/redact", {
    summary: "Remove a finished task's content for good",
    answer: taskSchema,
    handle: async ({ actor, param }) => {
      // The answer is the whole task.
      requireScope(actor, "read");
      await redactTask(actor, param("id"));
      return getTask(actor, param("id"));
    },
  }),
  operation("redactCall", "POST /calls/{id}/redact", {
    summary: "Remove a finished call's arguments, context and result for good",
    answer: callDetailsSchema,
    handle: async ({ actor, param }) => {
      requireScope(actor, "read");
      await redactCall(actor, param("id"));
      return getCall(actor, param("id"));
    },
  }),
  operation("exportTask", "GET /tasks/{id}/export", {
    summary: "Download a task with its files, as a .tar.gz",
    mediaTypes: [EXPORT_MEDIA_TYPE],
    handle: async ({ actor, param }) => archive(await exportTask(actor, param("id"))),
  }),
  operation("exportOrganization", "GET /export", {
    summary: "Download the organization's tasks, files, settings and audit trail, as a .tar.gz",
    mediaTypes: [EXPORT_MEDIA_TYPE],
    handle: async ({ actor }) => archive(await exportOrganization(actor)),
  }),
  operation("getRetention", "GET /retention", {
    summary: "Get how long finished tasks are kept",
    answer: retentionSchema,
    handle: ({ actor }) => getRetention(actor),
  }),
  operation("setRetention", "PUT /retention", {
    summary: "Set how long finished tasks are kept. Older ones are redacted from now on",
    body: retentionSchema,
    answer: retentionSchema,
    handle: ({ actor, body }) => setRetention(actor, body),
  }),
  operation("previewRetention", "GET /retention/preview", {
    summary: "Count what a retention setting would remove now; removes nothing",
    query: previewQuerySchema,
    answer: retentionPreviewSchema,
    handle: ({ actor, query }) => previewRetention(actor, query.days),
  }),
  operation("listRestoredTasks", "GET /restored-tasks", {
    summary: "List the tasks that were open in a restored backup, and wait to be released",
    ...pagedList(restoredTaskSchema),
    handle: ({ actor, query }) => listRestoredTasks(actor, query),
  }),
  operation("releaseRestoredTasks", "POST /restored-tasks/release", {
    summary: "Release some or all restored tasks, so that they can be approved and answered again",
    body: releaseInputSchema,
    answer: releasedSchema,
    handle: ({ actor, body }) => releaseTasks(actor, body),
  }),
];
