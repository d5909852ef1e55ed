import type { ApprovalView } from "@/lib/approvals";
import type { Choice, Choices } from "./choices";

/** What confirming will do, said before it is done. */
export function consequenceOf(
  choice: Choice,
  approval: ApprovalView,
  missingAfter: Choices["missingAfter"],
): string {
  const { agentName, revision, requester, refusalKind } = approval;
  switch (choice) {
    case "approve":
      return missingAfter.approve === 0
        ? `Yours is the last approval needed: revision ${revision} goes to ${agentName} at once.`
        : `You approve revision ${revision}. It goes to ${agentName} once the others have too.`;
    case "edit":
      return missingAfter.edit === 0
        ? `Saving approves your version, and it goes to ${agentName} at once unless a stricter policy matches it.`
        : `Saving makes revision ${revision + 1}, with your approval. Any others are void, and nothing is sent yet.`;
    case "revise":
      return `Saving makes revision ${revision + 1}, which reviewers decide anew.`;
    case "delegate":
      return "Only they, or an administrator, can then decide. You can take it back.";
    case "request_changes":
      return requester
        ? `${requester.name} can then revise it.`
        : `${agentName} is told no, with your reason, and may propose something else.`;
    case "reject":
      if (refusalKind === "none")
        return requester ? "Nothing is sent." : `${agentName} takes no refusal, so its task stays held.`;
      return `${agentName} is told no, ${refusalKind === "reasoned" ? "with" : "but not"} your reason.`;
  }
}
