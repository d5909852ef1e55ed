import { hasMessage, receivedIds } from "@/lib/model/events";
import { isObject } from "@/lib/platform/json";
import { field, objectsField, textField } from "@/lib/platform/loose-json";
import type { OutgoingMessage, TaskList, TaskQuery } from "@/lib/protocols/driver";
import { AgentFailure } from "@/lib/protocols/failure";
import { answers, type Endpoint, HISTORY_LENGTH, withHistory } from "./client";
import { readEvent } from "./read-event";

const MAX_SEARCHED_PAGES = 20;

/** One page of ListTasks. Throws AgentFailure. */
export async function listTasksAt(
  to: Endpoint,
  { historyLength, ...query }: TaskQuery,
  signal: AbortSignal,
): Promise<TaskList> {
  if (to.route.version === "0.3")
    throw new AgentFailure("A2A 0.3 cannot list tasks.", "refused", "unsupported");
  const { result } = await withHistory(
    signal,
    (history, limit) => answers(to, "list", { ...query, ...history }, limit),
    historyLength,
  );
  if (!isObject(result)) throw new AgentFailure("The agent's answer was no list of tasks.", "unknown");
  const tasks = objectsField(result, "tasks").flatMap((task) => {
    const event = readEvent({ event: { task } })?.event;
    return event?.kind === "task" && event.taskId ? { ...event, taskId: event.taskId } : [];
  });
  const total = Number(field(result, "totalSize")) || 0;
  return { tasks, nextPageToken: textField(result, "nextPageToken") ?? null, total };
}

export async function findTaskOf(
  to: Endpoint,
  { messageId, contextId }: Pick<OutgoingMessage, "messageId" | "contextId">,
  signal: AbortSignal,
): Promise<string | null> {
  const query: TaskQuery = { contextId, pageSize: 100, historyLength: HISTORY_LENGTH };
  let blind = false;
  for (let pages = 0; pages < MAX_SEARCHED_PAGES; pages++) {
    const { tasks, nextPageToken } = await listTasksAt(to, query, signal);
    const found = tasks.find((task) => hasMessage(task, messageId));
    if (found) return found.taskId;
    blind ||= tasks.some((task) => receivedIds(task).length === 0);
    query.pageToken = nextPageToken;
    if (nextPageToken) continue;
    if (blind) throw new AgentFailure("It lists tasks without their messages.", "unknown");
    return null;
  }
  throw new AgentFailure("The agent has too many tasks to search.", "unknown");
}
