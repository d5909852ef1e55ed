import type { Action } from "@/lib/model/actions";
import { type MemberActor, systemActor } from "@/lib/platform/actor";
import type { Tx } from "@/lib/platform/db";
import type { TaskRow } from "@/lib/tasks";
import { addReplacement, addRevision } from "./add-request";
import { requireEdit, requireNoRuleMayReject, requireUnrejected, requireWellFormed } from "./check-action";
import type { RequestRow } from "./find-request";
import { termsForReplacement } from "./open-request";
import { asksMoreThan, reachesRisk } from "./policies/match";
import { policiesOf } from "./policies/queries";
import { toolOf } from "./tool-of-request";
import { requireEditNotTurnedDown } from "./turned-down";
import { closeRequest } from "./update-request";

/**
 * Makes `action` what is under review, and returns the request that now holds it. A request's terms never
 * change, so an action that needs stricter ones gets a linked request.
 */
export async function applyEdit(
  tx: Tx,
  actor: MemberActor,
  task: TaskRow,
  request: RequestRow,
  action: Action,
): Promise<RequestRow> {
  const schema = (await toolOf(tx, request))?.definition.inputSchema;
  requireEdit(request.action, action, request.offerJson.editable, schema);
  requireWellFormed(action, task.projection);
  if (!request.requester) await requireEditNotTurnedDown(tx, task, request, action);
  const terms = await termsForReplacement(tx, request, action);
  requireUnrejected(terms);
  const policies = await policiesOf(tx, request.organizationId);
  requireNoRuleMayReject(
    policies.filter((policy) => reachesRisk(policy, terms.risk)),
    request,
    action,
  );
  if (!asksMoreThan(terms, request.policyJson))
    return addRevision(tx, actor, request, request.currentRevision + 1, action);

  await closeRequest(tx, systemActor(request.organizationId), request, {
    status: "superseded",
    lapse: "stricter_policy",
  });
  return addReplacement(tx, actor, task, request, { action, terms, deadline: request.expiresAt });
}
