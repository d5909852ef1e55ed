import { type ApprovalView, describeEnding } from "@/lib/approvals";
import type { CallView } from "@/lib/calls";
import { whyNoResult } from "../../../calls/_components/looks";
import type { Step } from "./progress";

const TOOL_CHANGED = "The tool changed after this call was made, so Taskbay ended the call. It did not run.";

/** What came of a call whose request has closed. `takenBack` is whether a person ended it in Taskbay. */
export function stepsOfCall(approval: ApprovalView, call: CallView, takenBack: boolean): Step[] {
  const { status, closedAt, lapse } = approval;
  if (status === "approved")
    return [
      ["done", "Decision recorded", describeEnding(approval), closedAt],
      ...stepsAfterApproval(approval, call, takenBack),
    ];
  if (lapse === "stricter_policy") return [["neutral", "Replaced", describeEnding(approval), closedAt]];
  return [["stopped", "Not allowed", call.toolChanged ? TOOL_CHANGED : whyNotAllowed(approval), closedAt]];
}

function whyNotAllowed(approval: ApprovalView): string {
  if (approval.lapse === "withdrawn")
    return "It was withdrawn before anyone decided: the caller gave up, had been gone for an hour, or lost its token.";
  if (approval.lapse) return "It was closed in Taskbay before anyone decided.";
  const told = approval.status === "expired" ? "" : " The caller gets the reason with its refusal.";
  return describeEnding(approval) + told;
}

function resultStep({ result, relayed }: CallView): Step | null {
  if (!result) return null;
  const { ok, ran, reportedAt } = result;
  if (!ran)
    return [
      "stopped",
      "Did not run",
      "The tool server could not be reached, or turned the call away.",
      reportedAt,
    ];
  if (ok)
    return [
      "done",
      "Ran",
      relayed ? "The tool server returned a result." : "The caller reported that the tool ran.",
      reportedAt,
    ];
  return relayed
    ? ["failed", "Failed", "The tool server answered with an error.", reportedAt]
    : ["failed", "Ran and failed", "The caller reported an error.", reportedAt];
}

function stepsAfterApproval({ execution }: ApprovalView, call: CallView, takenBack: boolean): Step[] {
  const { verdict, hasKey, relayed, running } = call;
  const reported = resultStep(call);
  switch (verdict) {
    case "approved": {
      const limit = hasKey ? "when the request would have expired" : "15 minutes after it was given";
      return [
        [
          "waiting",
          "Not yet collected",
          `The tool can run once the caller collects the approval, which lapses ${limit}.`,
        ],
      ];
    }
    case "allowed":
      return [
        [
          "done",
          "Collected",
          relayed
            ? "The gateway took the approval for its client. It is good for one run."
            : "The caller took the approval, which is good for one run.",
          execution?.deliveredAt,
        ],
        reported ??
          (running ? ["waiting", "Running", whyNoResult(call)] : ["unknown", "No result", whyNoResult(call)]),
      ];
    case "unknown":
      return [
        reported ?? [
          "doubt",
          "Unknown after a restore",
          "Taskbay was restored from a backup or a copy. The original may have handed out this approval, so the tool may have run. It is not handed out again.",
        ],
      ];
    case "lapsed":
      return [
        ["stopped", "Approval lapsed", "The caller did not collect it in time, so it can no longer be used."],
      ];
    default:
      if (call.toolChanged) return [["stopped", "Approval void", TOOL_CHANGED]];
      return [
        takenBack
          ? ["stopped", "Approval taken back", "It was taken back before the caller collected it."]
          : ["stopped", "Withdrawn", "The caller withdrew the call without collecting the approval."],
      ];
  }
}
