import { requireScope } from "@/lib/access";
import { pageSchema } from "@/lib/platform/paging";
import {
  getTask,
  listRemoteTasks,
  remoteTaskQuerySchema,
  remoteTaskSchema,
  taskSchema,
  trackSchema,
  trackTask,
} from "@/lib/tasks";
import { json, operation } from "./operation";

export const remoteTaskOperations = [
  operation("listRemoteTasks", "GET /agents/{id}/remote-tasks", {
    summary: "Ask the agent which tasks it has, wherever they were started",
    query: remoteTaskQuerySchema,
    answer: pageSchema(remoteTaskSchema),
    handle: ({ actor, param, query }) => listRemoteTasks(actor, param("id"), query),
  }),
  operation("trackTask", "POST /agents/{id}/remote-tasks", {
    summary: "Follow a task that was started elsewhere",
    body: trackSchema,
    statuses: [201, 200],
    answer: taskSchema,
    handle: async ({ actor, param, body }) => {
      // The answer is the whole task.
      requireScope(actor, "read");
      const { id, created } = await trackTask(actor, param("id"), body);
      return json(await getTask(actor, id), created ? 201 : 200);
    },
  }),
];
