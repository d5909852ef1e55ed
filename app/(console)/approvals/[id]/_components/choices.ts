import {
  type ApprovalView,
  effectOfVote,
  describeEnding,
  type Outcome,
  type Reviewers,
} from "@/lib/approvals";
import type { MemberActor } from "@/lib/platform/actor";

export type Choice = Outcome | "revise";

export interface Choices {
  choices: Choice[];
  /** Why there is none, or no approving. */
  note: string | null;
  /** How many approvals would be missing after the person's own: with the votes so far, and after an edit. */
  missingAfter: { approve: number; edit: number };
  delegates: [membershipId: string, name: string][];
}

/** What this person can do with the request now. */
export async function choicesFor(
  actor: MemberActor,
  approval: ApprovalView,
  reviewers: Reviewers | null,
): Promise<Choices> {
  const { membershipId } = actor;
  const { status, closedAt, obstacle, requester, policy, allowedOutcomes } = approval;
  const votes = approval.decisions.filter(({ counts }) => counts);
  const vote = votes.find(({ reviewer }) => reviewer?.membershipId === membershipId);
  const done = vote && approval.missing.approvals > 0;
  const delegates = (reviewers?.items ?? []).filter((one) => one.needed && one.membershipId !== membershipId);
  const missingAfter = await effectOfVote(actor, approval);

  const outcomes = allowedOutcomes.filter(
    (outcome) =>
      !obstacle && !(outcome === "approve" && done) && !(outcome === "delegate" && delegates.length === 0),
  );
  const notes = [
    status !== "pending" && describeEnding(approval),
    obstacle,
    done && "You have approved this. It waits for others.",
    vote && "An earlier vote counts again, which meets the quorum. Approve once more to send it.",
    policy.automatic === "reject" && "A rule rejects this action, so it cannot be approved.",
    !outcomes.includes("approve") &&
      "This cannot be approved: the agent takes no approval for it, or an argument could not be stored exactly.",
    missingAfter.approve === approval.missing.approvals &&
      `Your approval would fill no seat. It still needs someone from ${approval.missing.teams.map(({ name }) => name).join(" and from ")}.`,
  ];
  return {
    choices: requester?.membershipId === membershipId && !closedAt ? ["revise"] : outcomes,
    note: notes.find(Boolean) || null,
    missingAfter,
    delegates: delegates.map((one) => [one.membershipId, one.name]),
  };
}
