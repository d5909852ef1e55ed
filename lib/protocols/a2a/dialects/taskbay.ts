import { z } from "zod";
import { messageActionSchema, RISKS, valuesActionSchema } from "@/lib/model/actions";
import { dataOfType } from "@/lib/model/parts";
import { excerpt } from "@/lib/platform/json";
import { field, textField } from "@/lib/platform/loose-json";
import type { Dialect } from "@/lib/protocols/dialect";
import { APPROVAL_TYPE } from "../extensions";
import { textIn, unknownFields, unreadable } from "./read-calls";

const LIFETIME_SECONDS = { least: 300, most: 7 * 86_400 };

const proposedSchema = z.union([
  messageActionSchema.strip().refine(({ text }) => text.trim() !== ""),
  valuesActionSchema.strip(),
]);

/** The Agent Taskbay extension. A request that a person opens is delivered in this form too. */
export const taskbay: Dialect = {
  read(carrier) {
    const requests = dataOfType(carrier.parts, APPROVAL_TYPE);
    if (requests.length === 0) return null;
    if (requests.length > 1) return unreadable("It holds several requests, and a reply can answer only one.");
    const [request] = requests;
    const title = excerpt(textField(request, "title") ?? "", 200);
    const action = proposedSchema.safeParse(field(request, "action")).data;
    if (!title || !action) return unreadable("It lacks a title, or an action of a known kind.");
    const hidden =
      unknownFields(request, ["title", "summary", "risk", "expiresInSeconds", "action"]) ??
      unknownFields(field(request, "action"), Object.keys(action));
    if (hidden) return unreadable(hidden);

    const risk = textField(request, "risk")?.trim().toLowerCase();
    const seconds = Number(textField(request, "expiresInSeconds"));
    const proposal = {
      title,
      summary: textField(request, "summary") ?? textIn(carrier).join("\n\n"),
      // A word that we do not know, such as "critical", is no reason to worry less.
      risk: risk ? (RISKS.find((known) => known === risk) ?? "high") : undefined,
      lifetimeSeconds: Number.isNaN(seconds)
        ? undefined
        : Math.min(Math.max(Math.round(seconds), LIFETIME_SECONDS.least), LIFETIME_SECONDS.most),
      action,
    };
    return {
      type: "proposal",
      proposal: { ...proposal, offer: { approvable: true, editable: [0], refusal: "none", confirms: false } },
    };
  },

  approve(action, approval) {
    if ("values" in action)
      return { parts: [{ data: action.values, mediaType: "application/json" }], metadata: { approval } };
    if ("calls" in action) throw new Error("This dialect has no tool calls.");
    return {
      parts: [{ text: action.text }],
      metadata: { approval, ...(action.data !== null && { decision: action.data }) },
    };
  },

  // Some servers merge a part's metadata into its message's.
  claimsApproval: ({ metadata }) => metadata?.approval !== undefined,
};
