import { type ApprovalView, describeEnding } from "@/lib/approvals";

/** How a request ended, in a line that stands alone. There "Approved" by itself would pass for "done". */
export function endingWithDelivery(approval: ApprovalView): string {
  const delivery = approval.execution?.status;
  const caveat =
    (delivery === "failed" && " The approval was not delivered, so nothing came of it.") ||
    (delivery === "uncertain" && " Taskbay cannot tell whether the approval arrived.");
  return describeEnding(approval) + (caveat || "");
}
