import { z } from "zod";
import type { JsonObject } from "@/lib/platform/json";
import type { Artifact, Message } from "./messages";
import type { TaskState } from "./states";

/** What an agent reports about a task, as Taskbay understands it. */

export interface Status {
  state: TaskState;
  message: Message | null;
  /** The agent's own clock, as UTC. Shown to people, and never used for order or expiry. */
  timestamp: string | null;
  /** Names this status among the task's others; null when the agent gave nothing to tell it by. */
  identity: string | null;
  /** Of its state and content. */
  digest: string;
}

export type AgentEvent = { taskId: string | null; contextId: string | null } & (
  | { kind: "task"; status: Status; history: Message[]; artifacts: Artifact[]; metadata: JsonObject }
  | { kind: "message"; message: Message }
  | { kind: "status"; status: Status; metadata?: JsonObject }
  | { kind: "artifact"; artifact: Artifact; append: boolean; lastChunk: boolean; metadata?: JsonObject }
);

/** A deviation from the protocol that Taskbay put up with. */
export const warningSchema = z.object({ code: z.string(), message: z.string() }).meta({ id: "Warning" });
export type Warning = z.infer<typeof warningSchema>;

export function hasMessage(event: AgentEvent, messageId: string): boolean {
  return event.kind === "task" && event.history.some((message) => message.messageId === messageId);
}

/** The messages that a snapshot shows the agent to have received. None means that it keeps no history. */
export function receivedIds(event: AgentEvent): string[] {
  const history = event.kind === "task" ? event.history : [];
  return history.filter(({ role }) => role === "ROLE_USER").map(({ messageId }) => messageId);
}
