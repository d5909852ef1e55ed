import { isDeepStrictEqual } from "node:util";
import type { AgentEvent } from "@/lib/model/events";
import type { Message } from "@/lib/model/messages";
import type { Part } from "@/lib/model/parts";
import { isFinished, isPaused, type TaskState } from "@/lib/model/states";
import type { Arrival } from "./message-pieces";
import { isKnownByContent, NO_OCCURRENCES, numberRepeat } from "./number-repeats";
import type { FoldStep } from "./step";

/** The part of the fold that turns what an event says into changes to messages. */

interface MessageOrigin {
  route: Arrival["route"];
  /** Of the status that carried the message. */
  state?: TaskState;
  pieces?: Part[][];
  /** Other IDs than ours that people's messages have. */
  takenIds?: Set<string>;
}

const endsTurn = (state?: TaskState): boolean => !!state && (isPaused(state) || isFinished(state));

/** For a message that comes by itself, and not in a history. */
export function addMessage(step: FoldStep, message: Message, how: MessageOrigin): void {
  const { message: numbered, seen } = numberRepeat(step.task.messagesWithoutId, message, {
    mayBeShownAgain: endsTurn(how.state),
  });
  // What comes beside a stream comes on the stream too, and is counted there.
  if (how.route !== "beside") step.task.messagesWithoutId = seen;
  addChange(step, how.route === "beside" ? message : numbered, how);
}

function addChange({ task, changes, at }: FoldStep, message: Message, how: MessageOrigin): void {
  const { route, state, pieces = [message.parts], takenIds } = how;
  if (pieces.every((piece) => piece.length === 0)) return;
  // An agent that answers under the ID of the message it got would otherwise be taken for an echo.
  const taken = task.sentIds.includes(message.messageId) || takenIds?.has(message.messageId);
  const messageId =
    message.role === "ROLE_AGENT" && taken ? `${message.messageId}/answer` : message.messageId;
  const arrival = { pieces, route, ends: endsTurn(state) };
  changes.push({
    type: "message",
    position: ++task.position,
    at,
    message: { ...message, messageId },
    arrival,
  });
}

/** Returns how to add the status message, whose place is after the snapshot's artifacts. */
export function addHistory(
  step: FoldStep,
  { history, status }: Extract<AgentEvent, { kind: "task" }>,
  route: Arrival["route"],
): () => void {
  const { messages, last } = numberSnapshot(step.task, history, status.message, route);
  const keyOf = ({ role, messageId }: Message): string => `${role}/${messageId}`;
  const byId = new Map<string, { message: Message; pieces: Part[][] }>();
  const takenIds = new Set<string>();
  for (const message of messages) {
    const known = byId.get(keyOf(message));
    if (message.role === "ROLE_USER" && !byId.has(`ROLE_AGENT/${message.messageId}`))
      takenIds.add(message.messageId);
    if (!known) byId.set(keyOf(message), { message, pieces: [message.parts] });
    else if (message.role === "ROLE_AGENT") known.pieces.push(message.parts);
  }
  for (const [key, { message, pieces }] of byId)
    if (!last || key !== keyOf(last)) addChange(step, message, { route, pieces, takenIds });

  return () => {
    if (!last) return;
    const earlier = byId.get(keyOf(last))?.pieces ?? [];
    const pieces = isDeepStrictEqual(earlier.at(-1), last.parts) ? earlier : [...earlier, last.parts];
    addChange(step, last, { route, state: status.state, pieces, takenIds });
  };
}

function numberSnapshot(
  task: FoldStep["task"],
  history: Message[],
  statusMessage: Message | null,
  route: Arrival["route"],
): { messages: Message[]; last: Message | null } {
  const before = task.messagesWithoutId;
  const [first, second] = history.filter(isKnownByContent);
  const alone = second ? undefined : first;
  // A server that keeps no history, or one message of it, shows a message at a time, as a stream does.
  const goesOn = route === "copy" && (!first || (!!alone && !!before.listedAlone));
  let seen = goesOn ? before : NO_OCCURRENCES;
  function numbered(message: Message, mayBeShownAgain: boolean): Message {
    const next = numberRepeat(seen, message, { mayBeShownAgain });
    seen = next.seen;
    return next.message;
  }
  const messages = history
    .filter((message) => !(goesOn && message === alone && message.messageId === before.listedAlone))
    .map((message) => numbered(message, goesOn));
  const last = statusMessage && numbered(statusMessage, true);
  const furthest = seen.total > before.total ? seen : before;
  if (route === "copy" && furthest.total > 0)
    task.messagesWithoutId = { ...furthest, mayReplay: true, listedAlone: alone?.messageId };
  return { messages, last };
}
