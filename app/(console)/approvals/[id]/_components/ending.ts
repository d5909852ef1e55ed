import { type ApprovalView, type Delivery, describeEnding } from "@/lib/approvals";

const COLLECTION: Partial<Record<Delivery["status"], string>> = {
  pending: " The caller has not collected the approval yet.",
  failed: " The approval lapsed or was withdrawn before it was used.",
  uncertain: " Taskbay cannot tell whether the approval was collected.",
};

/** How a request ended, in a line that stands alone. There "Approved" by itself would pass for "done". */
export function endingWithDelivery(approval: ApprovalView): string {
  const delivery = approval.execution?.status;
  if (approval.dialect === "call")
    return describeEnding(approval) + (delivery ? (COLLECTION[delivery] ?? "") : "");
  const caveat =
    (approval.bypassedAt && " It was answered elsewhere or dropped, and the action may have run.") ||
    (delivery === "failed" && " The approval was not delivered.") ||
    (delivery === "uncertain" && " Taskbay cannot tell whether the approval arrived.");
  return describeEnding(approval) + (caveat || "");
}
