import { requireScope } from "@/lib/access";
import { pageSchema } from "@/lib/platform/paging";
import * as tasks from "@/lib/tasks";
import { json, operation } from "./operation";

export const remoteTaskOperations = [
  operation("listRemoteTasks", "GET /agents/{id}/remote-tasks", {
    summary: "Ask the agent which tasks it has, wherever they were started",
    query: tasks.remoteTaskQuerySchema,
    answer: pageSchema(tasks.remoteTaskSchema),
    handle: ({ actor, param, query }) => tasks.listRemoteTasks(actor, param("id"), query),
  }),
  operation("trackTask", "POST /agents/{id}/remote-tasks", {
    summary: "Follow a task that was started elsewhere",
    body: tasks.trackSchema,
    statuses: [201, 200],
    answer: tasks.taskSchema,
    handle: async ({ actor, param, body }) => {
      // The answer is the whole task.
      requireScope(actor, "read");
      const { id, created } = await tasks.trackTask(actor, param("id"), body);
      return json(await tasks.getTask(actor, id), created ? 201 : 200);
    },
  }),
];
