import { excerpt, isObject, type JsonObject } from "@/lib/platform/json";
import { LIMITS } from "@/lib/platform/limits";
import type { Form } from "../forms/form";
import { field, textField } from "../loose";
import type { Artifact, Message, Part } from "../model";
import type { Action, Risk, ToolCall } from "./action";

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

/** How one framework asks for approval and wants to be answered. Every function is pure. */
export interface Dialect {
  /** Null when the message has none of its marks. `snapshot` is the task's metadata, if a whole task came. */
  readMessage?(message: Message, snapshot: JsonObject | null): Reading | null;
  readArtifact?(artifact: Artifact): Reading | null;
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

/** Null unless it names a tool, and has arguments that can be shown as fields. */
export function readCall(id: string | undefined, raw: unknown, callId?: string): ToolCall | null {
  const [name, args = {}] = [textField(raw, "name"), field(raw, "args")];
  return id && name && isObject(args) ? { id, ...(callId && { callId }), name, args } : null;
}

export function textIn({ parts }: Message): string[] {
  return parts.flatMap(({ text }) => text ?? []);
}

/** The calls are decided together, so one that cannot be read spoils them all. */
export function proposeCalls(
  found: (ToolCall | null)[],
  words: (string | undefined)[],
  offer: Partial<Offer>,
  notes?: JsonObject,
): Reading {
  const calls = found.filter((call) => call !== null);
  if (calls.length === 0 || calls.length < found.length)
    return unreadable("A call lacks its ID, its tool's name or its arguments.");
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
