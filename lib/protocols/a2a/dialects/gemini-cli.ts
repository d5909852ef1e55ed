import type { Part } from "@/lib/model/parts";
import { digestOf } from "@/lib/platform/ids";
import { excerpt } from "@/lib/platform/json";
import { field, textField } from "@/lib/platform/loose-json";
import type { Dialect } from "@/lib/protocols/dialect";
import { noReply, unreadable } from "./read-calls";

const AWAITING = "awaiting_approval";
/** The statuses that a call can have only once it no longer waits for an approval. */
const DECIDED = ["scheduled", "executing", "success", "error", "cancelled"];

const callIdOf = ({ data }: Part): string | undefined => textField(field(data, "request"), "callId");

/** An agent's own records can have that status too, but no call ID or arguments. */
function isAwaiting({ data }: Part): boolean {
  const request = field(data, "request");
  const isCall = field(request, "callId") !== undefined || field(request, "args") !== undefined;
  return textField(data, "status") === AWAITING && isCall;
}

/** Gemini CLI's A2A server. It reports each call in working updates, and ends every turn with a bare pause. */
export const geminiCli: Dialect = {
  read({ parts, metadata }) {
    const waiting = parts.filter(isAwaiting);
    const flagged = textField(field(metadata, "coderAgent"), "kind") === "tool-call-confirmation";
    if (waiting.length === 0 && !flagged) return null;
    const names = waiting.flatMap(({ data }) => textField(field(data, "request"), "name") ?? []);
    const tools = excerpt(names.join(", "), 150) || "a tool";
    return {
      subject: digestOf(waiting.map(callIdOf)),
      ...unreadable(`Gemini CLI asks to run ${tools}, and Taskbay cannot write Gemini CLI's reply yet.`),
    };
  },
  settles(part) {
    const callId = callIdOf(part);
    return callId && DECIDED.includes(textField(part.data, "status") ?? "") ? digestOf([callId]) : undefined;
  },
  approve: noReply,
  claimsApproval: ({ data }) =>
    field(data, "callId") !== undefined &&
    /^\s*(proceed|modify|cancel)/i.test(textField(data, "outcome") ?? ""),
};
