import { type TaskStatus, taskStateFromJSON } from "@a2a-js/sdk";
import type { Message } from "@/lib/model/messages";
import { isFinished, isPaused } from "@/lib/model/states";
import type { Actor } from "@/lib/platform/actor";
import { consoleUrl } from "@/lib/platform/console-url";
import { sha256 } from "@/lib/platform/ids";
import type { TranscriptMessage } from "@/lib/tasks";
import { encodeMessage } from "./encode";
import { pauseOf } from "./hide-approvals";
import type { OwnTask } from "./own-tasks";

/** The reason for a failure stays on the task's page, because it can name the agent's own address. */
export const detailsAt = (taskId: string): string => `Details: ${consoleUrl(`/tasks/${taskId}`)}`;

export const NOT_DELIVERED = "The message was not delivered to the agent.";
export const MAYBE_DELIVERED =
  "Taskbay does not know whether the agent got the message, and will not send it again by itself. The agent may have acted on it.";

/** What Taskbay has to say about the task, in place of the agent. */
export function noteOn({ id, shownState, condition, request, waitsFor, terminalAt }: OwnTask): string | null {
  if (condition === "abandoned")
    return `Taskbay stopped following this task. The agent has not confirmed that it stopped. ${detailsAt(id)}`;
  if (terminalAt) return null;
  if (condition === "lost")
    return `The agent no longer knows this task, so its outcome is unknown. ${detailsAt(id)}`;
  if (shownState === "TASK_STATE_UNSPECIFIED") return `${MAYBE_DELIVERED} ${detailsAt(id)}`;
  if (shownState === "TASK_STATE_FAILED") return `${NOT_DELIVERED} ${detailsAt(id)}`;
  if (request) return `${describeRequest(request.status)}: ${consoleUrl(`/approvals/${request.id}`)}`;
  return waitsFor === "held" ? `On hold until a person deals with it in Taskbay. ${detailsAt(id)}` : null;
}

function describeRequest(status: string): string {
  if (status === "pending") return "Waiting for approval";
  return status === "approved" ? "Approved, and waiting for the agent" : "Not approved, and still on hold";
}

/** `last` is the agent's last message, if the client may see that. */
export async function statusOf(
  actor: Actor,
  task: OwnTask,
  last?: TranscriptMessage | null,
): Promise<TaskStatus> {
  const note = noteOn(task);
  const message: Message | null | undefined = note
    ? { messageId: sha256(note), role: "ROLE_AGENT", parts: [{ text: note }] }
    : last && describesState(last, task)
      ? last
      : null;
  return {
    state: taskStateFromJSON(task.shownState),
    message: message ? await encodeMessage(actor, task, message) : undefined,
    timestamp: task.updatedAt.toISOString(),
  };
}

/** A projection does not keep which message came with the status, so an old question must not be taken for it. */
function describesState(message: TranscriptMessage, { kind, shownState, projection }: OwnTask): boolean {
  if (kind === "message") return true;
  if (isFinished(shownState)) return message.endsTurn && !pauseOf(message, projection);
  const pause = isPaused(shownState) && projection.pauses.find(({ id }) => id === projection.pauseId);
  return !message.endsTurn || (!!pause && pause.words !== null);
}
