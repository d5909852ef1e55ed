import type { AgentEvent } from "@/lib/model/events";
import type { TaskState } from "@/lib/model/states";
import { isObject } from "@/lib/platform/json";
import { field, objectsField, textField } from "@/lib/platform/loose-json";
import {
  answers,
  type Connection,
  hasMessage,
  HISTORY_LENGTH,
  type OutgoingMessage,
  receivedIds,
  withHistory,
} from "./client";
import { AgentFailure } from "./failure";
import { readEvent } from "./read-event";

const MAX_SEARCHED_PAGES = 20;

export type ListedTask = Extract<AgentEvent, { kind: "task" }> & { taskId: string };

export interface TaskQuery {
  pageSize: number;
  pageToken?: string | null;
  historyLength: number;
  contextId?: string | null;
  status?: TaskState;
  statusTimestampAfter?: string;
}

export interface TaskList {
  tasks: ListedTask[];
  nextPageToken: string | null;
  /** Of all pages, or 0 if the agent does not say. */
  total: number;
}

/** One page of ListTasks. Throws AgentFailure. */
export async function listTasksAt(
  to: Connection,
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

/** Searches the agent's newest tasks for the one that a message started, and returns its ID. */
export async function findTaskOf(
  to: Connection,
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
