import { randomUUID } from "node:crypto";
import { Message, type TaskState, type TaskStatus } from "@a2a-js/sdk";
import { AgentEvent, type AgentExecutionEvent } from "@a2a-js/sdk/server";

export interface TaskIds {
  taskId: string;
  contextId: string;
}

export function agentMessage(ids: Partial<TaskIds>, text: string, ...more: object[]): Message {
  return Message.fromJSON({
    ...ids,
    messageId: randomUUID(),
    role: "ROLE_AGENT",
    parts: [{ text }, ...more],
  });
}

export function statusNow(ids: TaskIds, state: TaskState, text?: string, ...more: object[]): TaskStatus {
  const message = text === undefined ? undefined : agentMessage(ids, text, ...more);
  return { state, message, timestamp: new Date().toISOString() };
}

export function statusEvent(...status: Parameters<typeof statusNow>): AgentExecutionEvent {
  const [ids] = status;
  return AgentEvent.statusUpdate({ ...ids, status: statusNow(...status), metadata: undefined });
}
