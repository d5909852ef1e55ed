import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleQuestionMark,
  CircleX,
  MessageSquareReply,
  Stamp,
  TimerOff,
  TriangleAlert,
} from "lucide-react";
import { memberName } from "@/app/_ui/member-name";
import type { StatusLook } from "@/app/_ui/status";
import type { CallView, Verdict } from "@/lib/calls";

export const VERDICT_LOOKS: Record<Verdict, StatusLook> = {
  waiting: { icon: Stamp, tone: "ink", label: "Needs approval" },
  approved: { icon: CircleDashed, tone: "ink", label: "Approved, not collected" },
  allowed: { icon: CircleCheck, tone: "success", label: "Allowed" },
  rejected: { icon: CircleX, tone: "danger", label: "Rejected" },
  changes_requested: { icon: MessageSquareReply, tone: "ink", label: "Changes requested" },
  expired: { icon: TimerOff, tone: "ink", label: "Expired" },
  withdrawn: { icon: Ban, tone: "ink", label: "Withdrawn" },
  lapsed: { icon: TimerOff, tone: "ink", label: "Approval lapsed" },
  unknown: { icon: TriangleAlert, tone: "warning", label: "Unknown after a restore" },
};

/** Null for a call that was never allowed to run. */
export function resultLookOf({ result, verdict }: CallView): StatusLook | null {
  if (result?.ok) return { icon: CircleCheck, tone: "success", label: "Ran" };
  if (result) return { icon: CircleX, tone: "danger", label: "Ran and failed" };
  return verdict === "allowed"
    ? { icon: CircleQuestionMark, tone: "ink", label: "No result reported" }
    : null;
}

/** The rules or the people who decided it. Empty if nobody has. */
export function decidersOf({ rules, reviewers, verdict }: CallView): string {
  if (rules.length > 0) return `${rules.length > 1 ? "Rules" : "Rule"}: ${rules.join(", ")}`;
  if (reviewers.length === 0) return verdict === "rejected" ? "A rule" : "";
  const names = reviewers.map((one) => memberName(one)).join(", ");
  return `${reviewers.length > 1 ? "Reviewers" : "Reviewer"}: ${names}`;
}

/** A call that people decide is read on its request's page. */
export const addressOfCall = ({ id, approvalId }: CallView): string =>
  approvalId ? `/approvals/${approvalId}` : `/calls/${id}`;

export const addressOfSession = (agentId: string, session: string): string =>
  `/agents/${agentId}?${new URLSearchParams({ session })}`;
