import {
  type AgentEvent,
  type Artifact,
  isFinished,
  isPaused,
  type Message,
  type Status,
  type Warning,
} from "@/lib/a2a/model";
import { readEvent } from "@/lib/a2a/read-event";
import type { JsonObject } from "@/lib/platform/json";
import { type Entry, isWire, type WireEntry, type WirePayload } from "../ledger/entry";
import { type Draft, enter, REMEMBERED } from "./draft";
import { announce, answerPause, pauseOn, waitAgain } from "./pauses";
import { type Change, holdOf, type Projection } from "./projection";
import { titleOf, titleOfSnapshot } from "./title";

const LOST: Warning = {
  code: "task_lost",
  message: "The agent no longer knows this task. It has probably restarted.",
};
const FOREIGN: Warning = {
  code: "foreign_event",
  message: "The agent sent an event of another task. The ledger has it.",
};

const AFTER_DIRECT: Warning = {
  code: "task_after_message",
  message:
    "The agent answered with a message, and only later with a task. Taskbay does not follow that task.",
};

export interface Step {
  projection: Projection;
  changes: Change[];
}

/** What one ledger entry, received `at`, does to a task. Pure: ingestion and rebuild both come here. */
export function fold(before: Projection, entry: Entry, at: string): Step {
  const altered = isWire(entry) && !!entry.payload.warnings?.length;
  const draft: Draft = { task: { ...before }, changes: [], at, altered };
  apply(draft, entry);
  draft.task.reviewed ||= holdOf(draft.task) !== null;
  if (entry.kind !== "artifact.update" || draft.task.state !== before.state) draft.task.updatedAt = at;
  return { projection: draft.task, changes: draft.changes };
}

function apply(draft: Draft, entry: Entry): void {
  switch (entry.kind) {
    case "delivery.succeeded":
      return answerPause(draft, entry.payload);
    case "delivery.failed":
    case "delivery.uncertain":
      return;
    case "hold.placed":
    case "hold.lifted":
      draft.task.heldByHand = entry.kind === "hold.placed";
      return;
    case "warning":
      return warn(draft, entry.payload);
    case "task.lost":
      if (isFinished(draft.task.state)) return;
      draft.task.condition = "lost";
      return warn(draft, LOST);
    case "task.abandoned":
    case "task.withdrawn":
      if (isFinished(draft.task.state)) return;
      if (draft.task.condition === "lost") draft.task.ask = null;
      draft.task.condition = entry.kind === "task.abandoned" ? "abandoned" : null;
      return enter(draft, "TASK_STATE_CANCELED");
    default:
      return applyWire(draft, entry);
  }
}

function applyWire(draft: Draft, { kind, payload }: WireEntry): void {
  const reading = readEvent(payload);
  if (!reading) return;
  const { task } = draft;
  const { event } = reading;
  if (event.taskId && task.remoteTaskId && event.taskId !== task.remoteTaskId) return warn(draft, FOREIGN);

  for (const warning of [...reading.warnings, ...(payload.warnings ?? [])]) warn(draft, warning);
  for (const file of payload.files ?? []) draft.changes.push({ type: "file", file });

  if (kind === "message.recorded" && event.kind === "message") {
    task.title ||= titleOf(event.message.parts);
    task.sentIds = [...task.sentIds, event.message.messageId].slice(-REMEMBERED);
    task.remoteContextId ??= event.contextId;
    return addMessage(draft, event.message);
  }
  if (payload.pushed) return event.kind === "message" ? addMessage(draft, event.message) : undefined;
  if (event.kind === "task") task.title ||= titleOfSnapshot(event);
  if (!task.remoteTaskId) task.remoteContextId = event.contextId ?? task.remoteContextId;
  if (!payload.direct && task.kind === "task") task.remoteTaskId ??= event.taskId;
  task.remoteContextId ??= event.contextId;
  if (task.kind === "message" && event.kind !== "message") warn(draft, AFTER_DIRECT);
  if (payload.prelude) enter(draft, "TASK_STATE_WORKING");
  if (task.condition === "lost") {
    task.condition = null;
    task.warnings = task.warnings.filter(({ code }) => code !== LOST.code);
  }
  applyEvent(draft, event, payload);
}

function applyEvent(draft: Draft, event: AgentEvent, { besideStream }: WirePayload): void {
  const { task } = draft;
  switch (event.kind) {
    case "message":
      return applyMessage(draft, event.message);
    case "status":
      if (!besideStream || isFinished(event.status.state)) applyStatus(draft, event.status, null);
      return;
    case "artifact":
      if (besideStream || task.sealed.includes(event.artifact.artifactId)) return;
      if (task.state === "TASK_STATE_UNSPECIFIED") enter(draft, "TASK_STATE_WORKING");
      announce(draft, [event.artifact], { alone: true });
      return writeArtifact(draft, event.artifact, { replace: !event.append, ended: event.lastChunk });
    case "task": {
      const final = isFinished(event.status.state);
      const closing = event.status.message?.messageId;
      for (const message of event.history) if (message.messageId !== closing) addMessage(draft, message);
      // Only the last word outranks an open stream, or changes a task that is over.
      if (!final && (besideStream || isFinished(task.state))) return;
      announce(draft, event.artifacts, { alone: false });
      for (const artifact of event.artifacts) writeArtifact(draft, artifact, { replace: true, ended: final });
      if (final)
        task.sealed = [
          ...new Set([
            ...task.sealed,
            ...event.artifacts.filter(hasContent).map(({ artifactId }) => artifactId),
          ]),
        ];
      return applyStatus(draft, event.status, event.metadata);
    }
  }
}

function applyMessage(draft: Draft, message: Message): void {
  const { task } = draft;
  addMessage(draft, message);
  if (isFinished(task.state) || message.role === "ROLE_USER") return;
  if (!task.remoteTaskId && task.state === "TASK_STATE_UNSPECIFIED") {
    task.kind = "message";
    enter(draft, "TASK_STATE_COMPLETED");
  } else if (task.resumedFrom) {
    waitAgain(draft, task.resumedFrom, message);
  }
}

function applyStatus(draft: Draft, status: Status, snapshot: JsonObject | null): void {
  const { task } = draft;
  const { state, message, timestamp } = status;
  if (message) addMessage(draft, message);
  if (isFinished(task.state)) return;
  task.remoteUpdatedAt = timestamp ?? task.remoteUpdatedAt;
  if (isPaused(state)) return pauseOn(draft, status, snapshot);
  if (task.pauseId || task.resumedFrom) task.resumptions++;
  // A state that we do not know is no sign that the agent has stopped waiting.
  if (state !== "TASK_STATE_UNSPECIFIED") task.ask = null;
  enter(draft, state);
}

function addMessage({ task, changes, at }: Draft, message: Message): void {
  if (message.parts.length === 0) return;
  // An agent that answers under the ID of the message it got would otherwise be taken for an echo.
  const borrowed = message.role === "ROLE_AGENT" && task.sentIds.includes(message.messageId);
  const messageId = borrowed ? `${message.messageId}/answer` : message.messageId;
  changes.push({ type: "message", position: ++task.position, at, message: { ...message, messageId } });
}

function writeArtifact(
  { task, changes, at }: Draft,
  artifact: Artifact,
  { replace, ended }: { replace: boolean; ended: boolean },
): void {
  // An empty artifact marks the end of the chunks, or is a snapshot's stub. Neither erases anything.
  changes.push({
    type: "artifact",
    position: ++task.position,
    at,
    artifact,
    replace: replace && hasContent(artifact),
    ended,
  });
}

function hasContent({ parts }: Artifact): boolean {
  return parts.some(({ text }) => text !== "");
}

function warn({ task }: Draft, warning: Warning): void {
  if (!task.warnings.some(({ code }) => code === warning.code)) task.warnings = [...task.warnings, warning];
}
