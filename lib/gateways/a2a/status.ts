import { type TaskStatus, taskStateFromJSON } from "@a2a-js/sdk";
import type { Message } from "@/lib/model/messages";
import { isFinished, isPaused } from "@/lib/model/states";
import type { Actor } from "@/lib/platform/actor";
import { consoleUrl } from "@/lib/platform/console-url";
import { sha256 } from "@/lib/platform/ids";
import type { TranscriptMessage } from "@/lib/tasks";
import { encodeMessage } from "./encode";
import { pauseOf, type SentMessage, shownMessage } from "./hide-approvals";
import type { OwnTask } from "./own-tasks";

/** The reason for a failure stays on the task's page, because it can name the agent's own address. */
export const detailsAt = (taskId: string): string => `Details: ${consoleUrl(`/tasks/${taskId}`)}`;

export const NOT_DELIVERED = "The message was not delivered to the agent.";
export const MAYBE_DELIVERED =
  "Taskbay does not know whether the agent got the message, and will not send it again by itself. The agent may have acted on it.";

/** What Taskbay has to say about the task, in place of the agent. */
export function noteOn(task: OwnTask): string | null {
  const { id, shownState, condition, request, waitsFor, projection } = task;
  if (task.redactedAt) return `This task's messages and artifacts have been erased. ${detailsAt(id)}`;
  if (condition === "abandoned")
    return `Taskbay stopped following this task. The agent has not confirmed that it stopped. ${detailsAt(id)}`;
  if (projection.warnings.some(({ code }) => code === "task_undelivered"))
    return `${NOT_DELIVERED} ${detailsAt(id)}`;
  if (task.terminalAt) return null;
  if (condition === "lost")
    return `The agent no longer knows this task, so its outcome is unknown. ${detailsAt(id)}`;
  if (shownState === "TASK_STATE_UNSPECIFIED") return `${MAYBE_DELIVERED} ${detailsAt(id)}`;
  if (request) return `${describeRequest(request)}: ${consoleUrl(`/approvals/${request.id}`)}`;
  return waitsFor === "held" ? `On hold until a person deals with it in Taskbay. ${detailsAt(id)}` : null;
}

function describeRequest({ status, isDeliveryUnknown }: NonNullable<OwnTask["request"]>): string {
  if (status === "pending") return "Waiting for approval";
  if (status !== "approved") return "Not approved, and still on hold";
  return isDeliveryUnknown
    ? "Approved, but Taskbay does not know whether the agent got the approval. The action may have run"
    : "Approved, and waiting for the agent";
}

/** `messages` are the task's newest, with nothing hidden yet. */
export async function statusOf(
  actor: Actor,
  task: OwnTask,
  { messages, sent }: { messages: TranscriptMessage[]; sent: SentMessage[] },
): Promise<TaskStatus> {
  const note = noteOn(task);
  const said = statusMessageIn(messages, task);
  const message: Message | null | undefined = note
    ? { messageId: sha256(note), role: "ROLE_AGENT", parts: [{ text: note }] }
    : said && shownMessage(said, task.projection, sent);
  return {
    state: taskStateFromJSON(task.shownState),
    message: message ? await encodeMessage(actor, task, message) : undefined,
    timestamp: task.updatedAt.toISOString(),
  };
}

/**
 * A projection does not keep which message came with the status. It is not always the last one: that may be an old
 * question, or earlier words that only a later snapshot brought.
 */
function statusMessageIn(
  messages: TranscriptMessage[],
  { kind, shownState, projection }: OwnTask,
): TranscriptMessage | undefined {
  const last = messages.findLast(({ role }) => role === "ROLE_AGENT");
  if (kind === "message") return last;
  const closing = messages.findLast(({ role, endsTurn }) => role === "ROLE_AGENT" && endsTurn);
  const itsPause = closing && pauseOf(closing, projection);
  if (isFinished(shownState)) return itsPause ? undefined : closing;
  const pause = isPaused(shownState) && projection.pauses.find(({ id }) => id === projection.pauseId);
  if (pause && pause.id === itsPause?.id) return closing;
  return !last?.endsTurn || (pause && pause.words !== null) ? last : undefined;
}
