import { z } from "zod";
import type { JsonObject } from "@/lib/platform/json";

/** A2A 1.0 as JSON, which is what Taskbay speaks inside whatever the agent speaks. */

export const TASK_STATES = [
  "TASK_STATE_UNSPECIFIED",
  "TASK_STATE_SUBMITTED",
  "TASK_STATE_WORKING",
  "TASK_STATE_INPUT_REQUIRED",
  "TASK_STATE_AUTH_REQUIRED",
  "TASK_STATE_COMPLETED",
  "TASK_STATE_FAILED",
  "TASK_STATE_CANCELED",
  "TASK_STATE_REJECTED",
] as const;
export type TaskState = (typeof TASK_STATES)[number];

const RUNNING_STATES: TaskState[] = ["TASK_STATE_SUBMITTED", "TASK_STATE_WORKING"];
export const PAUSED_STATES: TaskState[] = ["TASK_STATE_INPUT_REQUIRED", "TASK_STATE_AUTH_REQUIRED"];
const FINISHED_STATES: TaskState[] = [
  "TASK_STATE_COMPLETED",
  "TASK_STATE_FAILED",
  "TASK_STATE_CANCELED",
  "TASK_STATE_REJECTED",
];

export const isRunning = (state: TaskState): boolean => RUNNING_STATES.includes(state);
export const isPaused = (state: TaskState): boolean => PAUSED_STATES.includes(state);
export const isFinished = (state: TaskState): boolean => FINISHED_STATES.includes(state);

export const MESSAGE_ROLES = ["ROLE_USER", "ROLE_AGENT"] as const;
export type MessageRole = (typeof MESSAGE_ROLES)[number];

export const partSchema = z
  .strictObject({
    text: z.string().optional(),
    data: z.unknown().optional(),
    raw: z
      .base64("must be base64")
      .optional()
      .describe("A file's bytes. Taskbay stores them and answers with a `url`."),
    url: z.string().optional(),
    filename: z.string().max(255).optional(),
    mediaType: z.string().max(255).optional(),
    metadata: z.record(z.string(), z.unknown()).optional(),
  })
  .refine(
    ({ text, data, raw, url }) =>
      [text, data, raw, url].filter((content) => content !== undefined).length === 1,
    "must have exactly one of text, data, raw and url",
  )
  .meta({ id: "Part" });
export type Part = z.infer<typeof partSchema>;

export interface Message {
  messageId: string;
  /** It came with no ID, so `messageId` is the digest of its content. */
  lacksId?: true;
  role: MessageRole;
  parts: Part[];
  metadata?: JsonObject;
  referenceTaskIds?: string[];
}

export interface Artifact {
  artifactId: string;
  name: string | null;
  parts: Part[];
  metadata?: JsonObject;
}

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
