import { z } from "zod";
import { hasScope, requireScope } from "@/lib/access";
import { shortText } from "@/lib/platform/input";
import { pageSchema } from "@/lib/platform/paging";
import {
  abandonTask,
  cancelTask,
  commandSchema,
  downloadArtifact,
  downloadFile,
  eventQuerySchema,
  eventSchema,
  getTask,
  listEvents,
  listTasks,
  OPAQUE,
  previewTypeOf,
  relatedSchema,
  relatedTasks,
  sendMessage,
  sendMessageSchema,
  startTask,
  startTaskSchema,
  taskFilterSchema,
  taskHeaderSchema,
  taskQuerySchema,
  taskSchema,
} from "@/lib/tasks";
import { accepted } from "./commands";
import { attachment, storedFile } from "./file-response";
import { operation } from "./operation";

const fileQuerySchema = z.object({ name: shortText(255).optional() });

export const taskOperations = [
  operation(
    {
      id: "listTasks",
      method: "GET",
      path: "/tasks",
      summary: "List tasks, newest first",
      query: taskFilterSchema,
      answer: pageSchema(taskHeaderSchema),
    },
    ({ actor, query }) => listTasks(actor, query),
  ),
  operation(
    {
      id: "startTask",
      method: "POST",
      path: "/tasks",
      summary: "Start a task",
      body: startTaskSchema,
      ...accepted,
      answer: z.object({ task: taskSchema, command: commandSchema }),
    },
    async ({ actor, body, key }) => {
      const command = await startTask(actor, body, key);
      const task = await getTask(actor, command.taskId);
      // Repeating an Idempotency-Key would otherwise be a way to read what the agent has answered since.
      const withheld = !hasScope(actor, "read") && { messages: [], artifacts: [], files: [] };
      return { task: { ...task, ...withheld }, command };
    },
  ),
  operation(
    {
      id: "getTask",
      method: "GET",
      path: "/tasks/{id}",
      summary: "Get a task",
      query: taskQuerySchema,
      answer: taskSchema,
    },
    ({ actor, param, query }) => getTask(actor, param("id"), query.page),
  ),
  operation(
    {
      id: "listEvents",
      method: "GET",
      path: "/tasks/{id}/events",
      summary: "List the task's ledger",
      query: eventQuerySchema,
      answer: pageSchema(eventSchema),
    },
    ({ actor, param, query }) => listEvents(actor, param("id"), query),
  ),
  operation(
    {
      id: "getRelatedTasks",
      method: "GET",
      path: "/tasks/{id}/related",
      summary: "List the tasks that belong with it, newest first",
      answer: relatedSchema,
    },
    ({ actor, param }) => relatedTasks(actor, param("id")),
  ),
  operation(
    {
      id: "sendMessage",
      method: "POST",
      path: "/tasks/{id}/messages",
      summary: "Answer the agent's question, or add to a running task",
      body: sendMessageSchema,
      ...accepted,
    },
    async ({ actor, param, body, key }) => ({ command: await sendMessage(actor, param("id"), body, key) }),
  ),
  operation(
    {
      id: "cancelTask",
      method: "POST",
      path: "/tasks/{id}/cancel",
      summary: "Ask the agent to cancel",
      ...accepted,
    },
    async ({ actor, param, key }) => ({ command: await cancelTask(actor, param("id"), key) }),
  ),
  operation(
    {
      id: "abandonTask",
      method: "POST",
      path: "/tasks/{id}/abandon",
      summary: "Close the task in Taskbay without telling the agent",
      answer: taskSchema,
    },
    async ({ actor, param }) => {
      // The answer is the whole task.
      requireScope(actor, "read");
      await abandonTask(actor, param("id"));
      return getTask(actor, param("id"));
    },
  ),
  operation(
    {
      id: "downloadFile",
      method: "GET",
      path: "/tasks/{id}/files/{digest}",
      summary: "Download a file of the task",
      query: fileQuerySchema,
      statuses: [200, 206],
    },
    async ({ actor, param, query, headers }) =>
      storedFile(
        await downloadFile(actor, param("id"), param("digest"), query.name),
        param("digest"),
        headers,
      ),
  ),
  operation(
    {
      id: "previewFile",
      method: "GET",
      path: "/tasks/{id}/files/{digest}/preview",
      summary: "Get a file of the task under a media type that is safe to show",
      query: fileQuerySchema,
      statuses: [200, 206],
      mediaTypes: ["text/plain", "image/*", "audio/*", "video/*", "application/pdf", OPAQUE],
    },
    async ({ actor, param, query, headers }) => {
      const file = await downloadFile(actor, param("id"), param("digest"), query.name);
      return storedFile(file, param("digest"), headers, await previewTypeOf(file.bytes));
    },
  ),
  operation(
    {
      id: "downloadArtifact",
      method: "GET",
      path: "/tasks/{id}/artifacts/{artifactId}",
      summary: "Download an artifact's text or data",
    },
    async ({ actor, param }) => attachment(await downloadArtifact(actor, param("id"), param("artifactId"))),
  ),
];
