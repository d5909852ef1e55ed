import { requireScope } from "@/lib/access";
import { recordAuditEvent } from "@/lib/audit";
import type { EscalationTrigger } from "@/lib/ownership";
import type { MemberActor } from "@/lib/platform/actor";
import { sql, transaction } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { raise } from "@/lib/tasks";
import { IS_DELEGATE, LIVE_REQUEST, mayDecide } from "./awaiting";
import { lockRequest, auditIdsOf, reread } from "./find-request";
import { getApproval } from "./queries";
import { voteWouldHelp } from "./quorum";
import { mayTakeBack, requireLive } from "./rules";
import type { ApprovalView } from "./schemas";
import { updateRequest } from "./update-request";

/** The two ways in which a delegation ends before its delegate has decided. */

/** Gives a delegated request back to all of its reviewers. One that is not delegated stays as it is. */
export async function takeBackRequest(actor: MemberActor, id: string): Promise<ApprovalView> {
  await transaction(async (tx) => {
    const { task, request } = await lockRequest(tx, actor, id);
    requireScope(actor, "decide");
    if (!mayTakeBack(actor, request))
      throw new TaskbayError(
        "forbidden",
        "Only whoever delegated a request, its delegate or an administrator can take it back.",
      );
    requireLive(request, task.projection, tx.now);
    const { assignedMembershipId: membershipId, currentRevision: revision } = request;
    if (!membershipId) return;
    await updateRequest(tx, request, { assignedMembershipId: null });
    await recordAuditEvent(tx, actor, {
      action: "approval.taken_back",
      ...auditIdsOf(request),
      membershipId,
    });
    if (request.delegateDecidesAlone)
      await raise(tx, actor, task, { kind: "approval.requested", approvalId: request.id, revision });
  });
  return getApproval(actor, id);
}

/** Escalating a request ends its delegation, which would keep those who are reached from deciding. */
export const undecidedRequests = (): EscalationTrigger => ({
  clock: sql`
    select r.id::text as subject, v.created_at as since
    from decision_requests r join decision_revisions v on v.request_id = r.id and v.number = r.current_revision
    where ${LIVE_REQUEST} and r.status = 'pending'`,
  canAct: () => sql`(
    select ${mayDecide("m")} and (${IS_DELEGATE} or ${voteWouldHelp("m")}) from decision_requests r where ${LIVE_REQUEST})`,
  makesOwner: () => false,
  async afterReaching(tx, { organizationId }, id, reached) {
    const request = await reread(tx, { id, organizationId });
    if (reached.some((one) => one !== request.assignedMembershipId))
      await updateRequest(tx, request, { assignedMembershipId: null });
  },
});
