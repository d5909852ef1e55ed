"use server";

import { redirect } from "next/navigation";
import type { Action } from "@/app/_ui/use-action";
import { type Action as Proposed, sectionsOf, withValues } from "@/lib/a2a/dialects/action";
import { fill, requireFilled } from "@/lib/a2a/forms/values";
import {
  decide,
  decisionInputSchema,
  getRevision,
  newRequestSchema,
  openRequest,
  reviseRequest,
  revisionInputSchema,
  withdrawRequest,
} from "@/lib/approvals";
import { parseInput } from "@/lib/platform/input";
import { parseExactJson } from "@/lib/platform/json";
import { typedIn, typedInto } from "../_components/form-fields";
import { carryOut, perform } from "../_server/perform";
import { retryKey } from "../_server/retry-key";

/** Records an outcome, or the requester's own revision. Answers with the revision that is current after it. */
export const decideAction: Action<number> = async (_, form) =>
  perform(
    form,
    async (actor, { id = "", nonce, outcome, digest, rationale, delegateMembershipId, ...fields }) => {
      const seen = { revision: Number(fields.revision), digest };
      const edits = outcome === "edit" || outcome === "revise";
      // Read against the revision that the form was made from, so that a retry asks for the very same.
      const action = edits ? edited((await getRevision(actor, id, seen.revision)).action, form) : undefined;
      const input = { outcome, ...seen, rationale, action, delegateMembershipId };
      const decided =
        outcome === "revise"
          ? await reviseRequest(actor, id, parseInput(revisionInputSchema, { ...seen, action }))
          : await decide(actor, id, parseInput(decisionInputSchema, input), retryKey(nonce, input));
      return decided.id === id || fields.stay ? decided.revision : redirect(`/approvals/${decided.id}`);
    },
  );

function edited(action: Proposed, data: FormData): Proposed {
  const typed = typedIn(data);
  const values = sectionsOf(action).map(({ form, values }, section) =>
    `section${section}` in typed
      ? requireFilled(form, fill(form, values, typedInto(form, typed, { section })))
      : values,
  );
  return withValues(action, values);
}

export const openRequestAction: Action = async (_, form) =>
  perform(
    form,
    async (actor, { taskId, pauseId = null, title, summary, risk, kind, content = "", nonce }) => {
      const action =
        kind === "send_data" ? { kind, values: parseExactJson(content) } : { kind, text: content };
      const input = parseInput(newRequestSchema, { taskId, pauseId, title, summary, risk, action });
      redirect(`/approvals/${(await openRequest(actor, input, retryKey(nonce, input))).id}`);
    },
  );

export const withdrawRequestAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "" }) => withdrawRequest(actor, id));
