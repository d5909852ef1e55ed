import { type Action, callsOf } from "@/lib/model/actions";
import type { PauseContent } from "@/lib/model/asks";
import type { Reply } from "@/lib/model/messages";
import { digestOf } from "@/lib/platform/ids";
import { isObject, type JsonObject } from "@/lib/platform/json";
import { field, textField } from "@/lib/platform/loose-json";
import type { Carrier, Dialect } from "@/lib/protocols/dialect";
import { KAGENT_HITL } from "../extensions";
import {
  allReturned,
  confirmationOf,
  gatedCall,
  gatesIn,
  hintOf,
  isFromKagent,
  subagentGatesOf,
} from "./adk";
import {
  type FoundCall,
  haveCallIds,
  proposeCalls,
  readCall,
  textIn,
  unknownFields,
  unreadable,
  withDistinctIds,
} from "./read-calls";

const QUESTIONS = ["ask_user_request", "url_elicitation_request"];

/** Released versions pause as ADK does. */
function readConfirmations(carrier: Carrier): PauseContent {
  const gates = gatesIn(carrier);
  const calls = gates.flatMap(callsBehind);
  return proposeCalls(withDistinctIds(calls), [...textIn(carrier), ...gates.map(hintOf)], {
    refusal: "reasoned",
    confirms: !gates.some(subagentGatesOf) && haveCallIds(calls),
  });
}

/** A call to a subagent stands for the calls that the subagent waits on, since those are what will run. */
function callsBehind(gate: unknown): FoundCall[] {
  const inner = subagentGatesOf(gate);
  if (!inner) return [gatedCall(gate)];
  if (inner.length === 0) return ["It does not say which calls its subagent waits on."];
  const more = unknownContent(field(confirmationOf(gate), "payload"), ["hitlParts"]);
  return more ? [more] : inner.flatMap((one) => callsBehind(asGate(one)));
}

/** Beside its calls, a request has names and IDs. An object or a list there could be more calls. */
function unknownContent(raw: unknown, known: string[]): string | undefined {
  const entries = isObject(raw) ? Object.entries(raw) : [];
  const containers = entries.filter(([, value]) => value && typeof value === "object");
  return unknownFields(Object.fromEntries(containers), known);
}

/** A subagent's gate comes whole, or with its `args` spread out. */
function asGate(inner: unknown): unknown {
  if (!isObject(inner) || field(inner, "args") !== undefined) return inner;
  const { id, name, ...args } = inner;
  return { id: id || textField(field(args, "originalFunctionCall"), "id"), name, args };
}

/** Newer versions carry the request in the message's metadata. */
function readExtension(request: unknown): PauseContent {
  const type = textField(request, "type") ?? "";
  if (QUESTIONS.includes(type)) return { type: "question", form: null };
  if (type !== "tool_approval_request") return unreadable("It is of a type that Taskbay does not know.");
  const nested = field(request, "nested");
  const deeper = field(nested, "nested") !== undefined;
  if (deeper) return unreadable("Its subagent waits on a subagent of its own.");
  const more = unknownContent(request, ["tools", "nested"]) ?? unknownContent(nested, ["tools"]);
  if (more) return unreadable(more);
  if (nested && [field(request, "tools")].flat().length > 1)
    return unreadable("It asks for a subagent's calls and for calls of its own at once.");
  const calls = [field(nested ?? request, "tools")].flat().map((tool) => {
    const ids = { id: textField(tool, "id"), callId: textField(tool, "callId") };
    return readCall(tool, ids, ["id", "callId"]);
  });
  return proposeCalls(
    withDistinctIds(calls),
    [textField(request, "hint")],
    { refusal: "reasoned", confirms: !nested && haveCallIds(calls) },
    { extension: true },
  );
}

/** The same request can stand in several places. An agent may also repeat our answer under the same key. */
function requestsIn({ parts, metadata, isPause }: Carrier): Map<string, unknown> {
  const requests = parts
    .map(({ data }) => (isObject(data) ? data[KAGENT_HITL] : undefined))
    .filter((request) => request !== undefined && !textField(request, "type")?.endsWith("_response"));
  if (isPause && requests.length === 0 && metadata?.[KAGENT_HITL] !== undefined)
    requests.push(metadata[KAGENT_HITL]);
  return new Map(requests.map((request) => [digestOf(request), request]));
}

/** Whether an agent that asks in both ways at once asks for the same calls. */
function showsAllOf(extension: PauseContent, confirmations: PauseContent): boolean {
  const callsIn = (reading: PauseContent): string | false =>
    reading.type === "proposal" &&
    digestOf(callsOf(reading.proposal.action).map(({ name, args }) => [name, args]));
  return callsIn(extension) === callsIn(confirmations);
}

/** A null reason approves. */
function answer(action: Action, notes: JsonObject | undefined, reason: string | null): Reply {
  const approved = reason === null;
  const why = !approved && { rejection_reason: reason };
  if (!notes?.extension)
    return { parts: [{ data: { decision_type: approved ? "approve" : "reject", ...why } }] };
  const approvals = callsOf(action).map(({ id }) => ({ id, approved, ...why }));
  return {
    parts: [{ text: approved ? "Approved" : "Rejected" }],
    extensions: [KAGENT_HITL],
    metadata: { [KAGENT_HITL]: { type: "tool_approval_response", approvals } },
  };
}

export const kagent: Dialect = {
  read(carrier) {
    const [first, another] = requestsIn(carrier);
    const confirmations = isFromKagent(carrier) ? readConfirmations(carrier) : null;
    if (!first) return confirmations;
    const [subject, request] = first;
    const reading = readExtension(request);
    if (another || (confirmations && !showsAllOf(reading, confirmations)))
      return { subject, ...unreadable("It holds several requests, and a reply can answer only one.") };
    return { subject, ...reading };
  },
  answersAllOpenCalls: true,
  approve: (action, _, proposal) => answer(action, proposal?.notes, null),
  refuse: ({ action, notes }, reason) => answer(action, notes, reason),
  claimsApproval: ({ data, metadata }) =>
    field(data, "decisionType") !== undefined || metadata?.[KAGENT_HITL] !== undefined,
  ran: allReturned,
};
