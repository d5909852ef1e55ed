import type { Action, Risk, ToolCall } from "@/lib/model/actions";
import type { Form } from "@/lib/model/forms/form";
import type { Part } from "@/lib/model/parts";
import { excerpt, isObject, type JsonObject } from "@/lib/platform/json";
import { LIMITS } from "@/lib/platform/limits";
import { field, otherKeys, textField } from "@/lib/platform/loose-json";

/** Which answers an agent can take to one proposal. */
export interface Offer {
  approvable: boolean;
  /** The places of the sections whose edited values it would use. */
  editable: number[];
  /** `reasoned` when a rationale travels with it. */
  refusal: "none" | "bare" | "reasoned";
  /** Whether it normally gives a sign that the action ran. */
  confirms: boolean;
}

export interface Proposal {
  title: string;
  summary: string;
  risk?: Risk;
  lifetimeSeconds?: number;
  action: Action;
  offer: Offer;
  /** Whatever the dialect needs again to write the reply. */
  notes?: JsonObject;
}

/** What a pause asks for. All but a question hold the task. */
export type Reading = {
  /** Identifies what is asked, where the parts of the status message do not. */
  subject?: string;
} & (
  | { type: "proposal"; proposal: Proposal }
  | { type: "unreadable"; reason: string }
  /** It may be either, and only a snapshot can tell. */
  | { type: "undecided" }
  | { type: "question"; form: Form | null }
);

export type Reply = { parts: Part[]; metadata?: JsonObject; extensions?: string[] };

/** Says which decision allowed a message. */
interface Stamp {
  requestId: string;
  decisionId: string;
  revision: number;
  revisionDigest: string;
}

/** Whatever can carry a framework's marks: a message, an artifact, or the metadata of a task or an event. */
export interface Carrier {
  parts: Part[];
  metadata?: JsonObject;
  /** An artifact's name. */
  name?: string | null;
  /** It is a pause's status message, where even an answer that the agent repeats is a reason to hold. */
  isPause?: boolean;
}

/** How one framework asks for approval and wants to be answered. Every function is pure. */
export interface Dialect {
  /** Null when the carrier has none of its marks. `snapshot` is the task's metadata, if a whole task came. */
  read(carrier: Carrier, snapshot: JsonObject | null): Reading | null;
  /** Whether GetTask goes on showing this answered carrier in place of a later pause's, which could ask for anything. */
  hidesLaterMarks?(carrier: Carrier): boolean;
  /** Whether its reply can name no call, and then answers every call that is open, those of earlier pauses too. */
  answersAllOpenCalls?: boolean;
  /** For a framework that reports on each call: the `subject` of the mark that this part shows to be over. */
  settles?(part: Part): string | undefined;
  /** `action` is the proposal's, or an edit of it. */
  approve(action: Action, stamp: Stamp, proposal?: Proposal): Reply;
  refuse?(proposal: Proposal, reason: string): Reply;
  /** Whether an agent could take this part for an approval. */
  claimsApproval?(part: Part): boolean;
  /** Whether these parts, sent since the approval, show that the action ran. */
  ran?(action: Action, parts: Part[]): boolean;
  /** What to try when that sign does not come. */
  remedy?: string;
}

export function unreadable(reason: string): Reading {
  return { type: "unreadable", reason };
}

/** The `approve` of a dialect that only holds. */
export function noReply(): never {
  throw new Error("This dialect makes no proposals.");
}

/** A call, or the reason why it cannot be shown whole. */
export type FoundCall = ToolCall | string;

/** Why `raw` cannot be shown whole, if it has fields besides the `known` ones. They could change what runs. */
export function unknownFields(raw: unknown, known: string[]): string | undefined {
  const others = otherKeys(raw, known);
  if (others.length === 0) return undefined;
  return `It has fields that Taskbay does not understand: ${excerpt(others.join(", "), 100)}.`;
}

/** `known` are the fields that a call may have besides its tool's name and its arguments. */
export function readCall(
  raw: unknown,
  { id, callId }: { id?: string; callId?: string },
  known: string[],
  nameField = "name",
): FoundCall {
  const argsField = field(raw, "args") === undefined ? "arguments" : "args";
  const [name, args = {}] = [textField(raw, nameField), field(raw, argsField)];
  if (!id || !name) return "A call lacks its ID or its tool's name.";
  if (!isObject(args)) return "A call's arguments are not a JSON object.";
  return (
    unknownFields(raw, [nameField, argsField, ...known]) ?? { id, ...(callId && { callId }), name, args }
  );
}

export const isCall = (found: FoundCall): found is ToolCall => typeof found !== "string";

export function textIn({ parts }: Carrier): string[] {
  return parts.flatMap(({ text }) => text ?? []);
}

/** For a dialect whose reply names each call by its ID. */
export function withDistinctIds(found: FoundCall[]): FoundCall[] {
  const ids = found.filter(isCall).map(({ id }) => id);
  return new Set(ids).size === ids.length ? found : ["Two of its calls have the same ID."];
}

export const haveCallIds = (found: FoundCall[]): boolean =>
  found.every((call) => isCall(call) && call.callId);

/** The calls are decided together, so one that cannot be read spoils them all. */
export function proposeCalls(
  found: FoundCall[],
  words: (string | undefined)[],
  offer: Partial<Offer>,
  notes?: JsonObject,
): Reading {
  const calls = found.filter(isCall);
  const problem = found.find((call) => typeof call === "string");
  if (problem || calls.length === 0) return unreadable(problem ?? "It names no call.");
  if (calls.length > LIMITS.callsPerPause)
    return unreadable(`It has more than ${LIMITS.callsPerPause} calls.`);
  const tools = [...new Set(calls.map(({ name }) => name))].join(", ");
  const proposal: Proposal = {
    title: `Run ${excerpt(tools, 150)}${calls.length > 1 ? ` (${calls.length} calls)` : ""}`,
    summary: [...new Set(words.map((said) => said?.trim()).filter(Boolean))].join("\n\n"),
    action: { kind: "send_data", calls },
    offer: { approvable: true, editable: [], refusal: "bare", confirms: false, ...offer },
    notes,
  };
  return { type: "proposal", proposal };
}
