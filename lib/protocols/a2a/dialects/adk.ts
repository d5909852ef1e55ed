import { type Action, callsOf } from "@/lib/model/actions";
import type { Reply } from "@/lib/model/messages";
import type { Part } from "@/lib/model/parts";
import { isObject } from "@/lib/platform/json";
import { field, textField } from "@/lib/platform/loose-json";
import type { Carrier, Dialect } from "@/lib/protocols/dialect";
import { toolStepOf } from "../tool-calls";
import {
  type FoundCall,
  haveCallIds,
  isCall,
  proposeCalls,
  readCall,
  textIn,
  unknownFields,
  unreadable,
  withDistinctIds,
} from "./read-calls";

const CONFIRMATION = "adk_request_confirmation";

/** Known by its name alone, because some transports drop a part's metadata. */
function isConfirmation({ data }: Part): boolean {
  return textField(data, "name") === CONFIRMATION;
}

/** The confirmations that ask. An agent may also repeat the answer to one, under the same name. */
export function gatesIn({ parts, isPause }: Carrier): unknown[] {
  return parts.filter(isPause ? isConfirmation : isGate).map(({ data }) => data);
}

function isGate(part: Part): boolean {
  const isAnswer = field(part.data, "response") !== undefined && field(part.data, "args") === undefined;
  return isConfirmation(part) && !isAnswer;
}

export function gatedCall(gate: unknown): FoundCall {
  const args = field(gate, "args");
  const original = field(args, "originalFunctionCall");
  return (
    unknownFields(gate, ["id", "name", "args"]) ??
    unknownFields(args, ["originalFunctionCall", "toolConfirmation"]) ??
    unknownFields(confirmationOf(gate), ["hint", "confirmed", "payload"]) ??
    unfilledPayload(gate) ??
    readCall(original, { id: textField(gate, "id"), callId: textField(original, "id") }, ["id"])
  );
}

/** The tool reads these values from the reply, and would crash or take its own without them. */
function unfilledPayload(gate: unknown): string | undefined {
  const payload = field(confirmationOf(gate), "payload") ?? {};
  const isEmpty = isObject(payload) && Object.keys(payload).length === 0;
  return isEmpty ? undefined : "The tool wants values with the approval, and Taskbay cannot send those yet.";
}

export const confirmationOf = (gate: unknown): unknown => field(field(gate, "args"), "toolConfirmation");

export const hintOf = (gate: unknown): string | undefined => textField(confirmationOf(gate), "hint");

/** What a kagent subagent waits on, if the gate stands for one. */
export function subagentGatesOf(gate: unknown): unknown[] | null {
  const payload = field(confirmationOf(gate), "payload");
  const inner = field(payload, "hitlParts");
  if (inner === undefined && field(payload, "subagentName") === undefined) return null;
  return [inner].flat();
}

/** kagent pauses as ADK does. Its Go runtime even marks parts as ADK's, so only a subagent gives that away. */
export function isFromKagent({ parts }: Carrier): boolean {
  return parts.some((part) => isGate(part) && (part.metadata?.kagent_type || subagentGatesOf(part.data)));
}

/** Every call has a result. One that was refused, ignored or failed has an error for a result. */
export function allReturned(action: Action, parts: Part[]): boolean {
  const returned = new Set(
    parts
      .map(toolStepOf)
      .flatMap((step) => (step?.step === "result" && !field(step.value, "error") ? step.id : [])),
  );
  return callsOf(action).every(({ callId }) => callId !== undefined && returned.has(callId));
}

/** All in one message, or the same calls pause again. */
function answer(action: Action, confirmed: boolean): Reply {
  return {
    parts: callsOf(action).map(({ id }) => ({
      data: { id, name: CONFIRMATION, response: { confirmed } },
      metadata: { adk_type: "function_response" },
    })),
  };
}

/** Google ADK. It would ignore edited arguments and run the originals. */
export const adk: Dialect = {
  read(carrier) {
    const gates = gatesIn(carrier);
    if (gates.length === 0 || isFromKagent(carrier)) return null;
    const calls = gates.map(gatedCall);
    // ADK takes only a message that answers every open call, so it would refuse each decision and ask again.
    const gated = new Set(calls.filter(isCall).flatMap((call) => [call.id, call.callId]));
    const steps = carrier.parts.filter((part) => !isConfirmation(part)).map(toolStepOf);
    if (steps.some((step) => step?.step === "call" && !gated.has(step.id ?? "")))
      return unreadable(
        "It mixes approvals with other open calls, and the agent takes no answer to only some.",
      );
    return proposeCalls(withDistinctIds(calls), [...textIn(carrier), ...gates.map(hintOf)], {
      confirms: haveCallIds(calls),
    });
  },
  approve: (action) => answer(action, true),
  refuse: ({ action }) => answer(action, false),
  claimsApproval: isConfirmation,
  answers: (parts, gate) =>
    parts.some((part) => isConfirmation(part) && textField(part.data, "id") === textField(gate.data, "id")),
  ran: allReturned,
  remedy:
    "An agent served with ADK's stock toA2a() accepts an approval and ignores it. Its author can set allowRemoteToolConfirmation in the run config.",
};
