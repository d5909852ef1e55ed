import type { Ask } from "@/lib/model/asks";
import type { AgentEvent, Warning } from "@/lib/model/events";
import type { Artifact, Message } from "@/lib/model/messages";
import { isFinished, isPaused } from "@/lib/model/states";
import { type Alteration, reader } from "@/lib/protocols";
import { type Entry, isWire, type WireEntry, type WirePayload } from "../ledger/entry";
import { addHistory, addMessage } from "./add-messages";
import { type Draft, enter, REMEMBERED } from "./draft";
import { findMarks } from "./find-marks";
import type { Found } from "./marks";
import { pauseOn, type StatusEvent } from "./pause-on";
import { answerPause, heedNewMarks, renewPause, waitAgain } from "./pauses";
import { type Change, EMPTY_PROJECTION, holdOf, type Projection } from "./projection";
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
  const draft: Draft = { task: { ...before }, changes: [], at, altered: alterationOf(entry) };
  apply(draft, entry);
  draft.task.reviewed ||= holdOf(draft.task) !== null;
  if (entry.kind !== "artifact.update" || draft.task.state !== before.state) draft.task.updatedAt = at;
  return { projection: draft.task, changes: draft.changes };
}

/** What a snapshot asks for by itself: we remember what has been answered, but not which pause the task is in. */
export function askInSnapshot(known: Projection, snapshot: Entry): Ask | null {
  const { sentIds, unpromptedIds, pauses, resumptions, closedMarks } = known;
  const answers = { sentIds, unpromptedIds, pauses, resumptions, closedMarks };
  return fold({ ...EMPTY_PROJECTION, ...answers }, snapshot, "").projection.ask;
}

function alterationOf(entry: Entry): Alteration {
  const warnings = (isWire(entry) && entry.payload.warnings) || [];
  if (warnings.some(({ code }) => code === "key_repeated")) return "anywhere";
  return warnings.length > 0 && "recognizably";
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
    case "pause.renewed":
      return renewPause(draft);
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
  const reading = reader.readEvent(payload);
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
    return addMessage(draft, event.message, { route: "copy" });
  }
  const found = task.finishedAt ? [] : findMarks(draft, event, !payload.pushed && !payload.besideStream);
  if (!payload.pushed) {
    identify(draft, event, payload);
    applyEvent(draft, event, payload, found);
  } else if (event.kind === "message") {
    addMessage(draft, event.message, { route: payload.besideStream ? "beside" : "copy" });
  }
  heedNewMarks(draft, event);
}

/** Takes from an event what it says about which task this is. */
function identify(draft: Draft, event: AgentEvent, payload: WirePayload): void {
  const { task } = draft;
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
}

function applyEvent(draft: Draft, event: AgentEvent, { besideStream }: WirePayload, found: Found[]): void {
  const { task } = draft;
  switch (event.kind) {
    case "message":
      return applyMessage(draft, event.message);
    case "status":
      if (besideStream && !isFinished(event.status.state)) return;
      if (event.status.message)
        addMessage(draft, event.status.message, { route: "update", state: event.status.state });
      return applyStatus(draft, event, found);
    case "artifact":
      if (besideStream || task.sealed.includes(event.artifact.artifactId)) return;
      if (task.state === "TASK_STATE_UNSPECIFIED") enter(draft, "TASK_STATE_WORKING");
      return writeArtifact(draft, event.artifact, { replace: !event.append, ended: event.lastChunk });
    case "task": {
      const final = isFinished(event.status.state);
      const addStatusMessage = addHistory(draft, event, besideStream && !final ? "beside" : "copy");
      // Only the last word outranks an open stream, or changes a task that is over.
      if (!final && (besideStream || isFinished(task.state))) return;
      for (const artifact of event.artifacts) writeArtifact(draft, artifact, { replace: true, ended: final });
      if (final)
        task.sealed = [
          ...new Set([
            ...task.sealed,
            ...event.artifacts.filter(hasContent).map(({ artifactId }) => artifactId),
          ]),
        ];
      addStatusMessage();
      return applyStatus(draft, event, found);
    }
  }
}

function applyMessage(draft: Draft, message: Message): void {
  const { task } = draft;
  addMessage(draft, message, { route: "update" });
  if (isFinished(task.state) || message.role === "ROLE_USER") return;
  if (!task.remoteTaskId && task.state === "TASK_STATE_UNSPECIFIED") {
    task.kind = "message";
    enter(draft, "TASK_STATE_COMPLETED");
  } else if (task.resumedFrom) {
    waitAgain(draft, task.resumedFrom, message);
  }
}

function applyStatus(draft: Draft, event: StatusEvent, found: Found[]): void {
  const { task } = draft;
  const { state, timestamp } = event.status;
  if (isFinished(task.state)) return;
  task.remoteUpdatedAt = timestamp ?? task.remoteUpdatedAt;
  if (isPaused(state)) return pauseOn(draft, event, found);
  if (task.pauseId || task.resumedFrom) task.resumptions++;
  // A state that we do not know is no sign that the agent has stopped waiting.
  if (state !== "TASK_STATE_UNSPECIFIED") task.ask = null;
  enter(draft, state);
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
