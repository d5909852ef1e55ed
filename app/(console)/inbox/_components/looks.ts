import {
  AlarmClock,
  CirclePause,
  CircleX,
  KeyRound,
  MessageCircleQuestionMark,
  Stamp,
  TriangleAlert,
  Unplug,
} from "lucide-react";
import type { StatusLook } from "@/app/_ui/status";
import type { Kind, Reason, View } from "@/lib/inbox";

export const VIEW_NAMES: Record<View, string> = {
  "needs-you": "Needs you",
  mine: "Mine",
  overdue: "Overdue",
  active: "Active",
  done: "Done",
  all: "All",
  snoozed: "Snoozed",
};

export const KIND_LOOKS: Record<Kind, StatusLook> = {
  approval: { icon: Stamp, tone: "ink", label: "Approval" },
  question: { icon: MessageCircleQuestionMark, tone: "ink", label: "Question" },
  sign_in: { icon: KeyRound, tone: "ink", label: "Sign-in" },
  uncertain: { icon: TriangleAlert, tone: "warning", label: "Delivery uncertain" },
  failed: { icon: CircleX, tone: "danger", label: "Not delivered" },
  held: { icon: CirclePause, tone: "ink", label: "Held" },
  lost: { icon: Unplug, tone: "danger", label: "Lost" },
  overdue: { icon: AlarmClock, tone: "danger", label: "Overdue" },
};

export const REASON_WORDS: Record<Reason, string> = {
  delegated: "Delegated to you",
  reviewer: "You are a reviewer",
  requester: "Your changes are awaited",
  escalated: "Escalated to you",
  assigned: "Assigned to you",
  owner: "You own it",
  sender: "You sent it",
  starter: "You started it",
  owner_absent: "Its owner is away or has no access",
  stuck: "Nobody can move it on",
  unowned: "Nobody owns it",
};
