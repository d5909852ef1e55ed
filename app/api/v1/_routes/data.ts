import { requireScope } from "@/lib/access";
import { type Export, EXPORT_MEDIA_TYPE, exportOrganization, exportTask } from "@/lib/operations/export";
import { getRetention, previewRetention, setRetention } from "@/lib/operations/retention/policy";
import { redactTask } from "@/lib/operations/retention/redact-task";
import { previewQuerySchema, previewSchema, retentionSchema } from "@/lib/operations/retention/schemas";
import { pageQuerySchema, pageSchema } from "@/lib/platform/paging";
import { getTask, taskSchema } from "@/lib/tasks";
import {
  listRestoredTasks,
  releasedSchema,
  releaseInputSchema,
  releaseTasks,
  restoredTaskSchema,
} from "@/lib/tasks/restored";
import { download, operation, streamOf } from "./operation";

const archive = ({ chunks, filename }: Export): Response =>
  download(streamOf(chunks), filename, EXPORT_MEDIA_TYPE);

export const dataOperations = [
  operation(
    {
      id: "redactTask",
      method: "POST",
      path: "/tasks/{id}/redact",
      summary: "Remove a finished task's content for good",
      answer: taskSchema,
    },
    async ({ actor, param }) => {
      // The answer is the whole task.
      requireScope(actor, "read");
      await redactTask(actor, param("id"));
      return getTask(actor, param("id"));
    },
  ),
  operation(
    {
      id: "exportTask",
      method: "GET",
      path: "/tasks/{id}/export",
      summary: "Download a task with its files, as a .tar.gz",
      mediaTypes: [EXPORT_MEDIA_TYPE],
    },
    async ({ actor, param }) => archive(await exportTask(actor, param("id"))),
  ),
  operation(
    {
      id: "exportOrganization",
      method: "GET",
      path: "/export",
      summary: "Download the organization's tasks, files, settings and audit trail, as a .tar.gz",
      mediaTypes: [EXPORT_MEDIA_TYPE],
    },
    async ({ actor }) => archive(await exportOrganization(actor)),
  ),
  operation(
    {
      id: "getRetention",
      method: "GET",
      path: "/retention",
      summary: "How long finished tasks are kept",
      answer: retentionSchema,
    },
    ({ actor }) => getRetention(actor),
  ),
  operation(
    {
      id: "setRetention",
      method: "PUT",
      path: "/retention",
      summary: "Set how long finished tasks are kept. Older ones are redacted from now on",
      body: retentionSchema,
      answer: retentionSchema,
    },
    ({ actor, body }) => setRetention(actor, body),
  ),
  operation(
    {
      id: "previewRetention",
      method: "GET",
      path: "/retention/preview",
      summary: "A dry run: count what a setting would remove now",
      query: previewQuerySchema,
      answer: previewSchema,
    },
    ({ actor, query }) => previewRetention(actor, query.days),
  ),
  operation(
    {
      id: "listRestoredTasks",
      method: "GET",
      path: "/restored-tasks",
      summary: "List the tasks that were open at a restore, and await a release",
      query: pageQuerySchema,
      answer: pageSchema(restoredTaskSchema),
    },
    ({ actor, query }) => listRestoredTasks(actor, query),
  ),
  operation(
    {
      id: "releaseRestoredTasks",
      method: "POST",
      path: "/restored-tasks/release",
      summary: "Let some or all of them be approved and answered again",
      body: releaseInputSchema,
      answer: releasedSchema,
    },
    ({ actor, body }) => releaseTasks(actor, body),
  ),
];
