import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleQuestionMark,
  CircleX,
  KeyRound,
  LoaderCircle,
  MessageCircleQuestionMark,
  Stamp,
  TriangleAlert,
  Unplug,
} from "lucide-react";
import type { ReactNode } from "react";
import { Status, type StatusLook } from "@/app/_ui/status";
import type { TaskState } from "@/lib/model/states";
import type { TaskHeader } from "@/lib/tasks";

const STATES: Record<TaskState, StatusLook> = {
  TASK_STATE_UNSPECIFIED: { icon: CircleQuestionMark, tone: "ink", label: "Unknown" },
  TASK_STATE_SUBMITTED: { icon: CircleDashed, tone: "ink", label: "Submitted" },
  TASK_STATE_WORKING: { icon: LoaderCircle, tone: "accent", label: "Working" },
  TASK_STATE_INPUT_REQUIRED: { icon: MessageCircleQuestionMark, tone: "ink", label: "Question" },
  TASK_STATE_AUTH_REQUIRED: { icon: KeyRound, tone: "ink", label: "Sign-in" },
  TASK_STATE_COMPLETED: { icon: CircleCheck, tone: "success", label: "Completed" },
  TASK_STATE_FAILED: { icon: CircleX, tone: "danger", label: "Failed" },
  TASK_STATE_REJECTED: { icon: CircleX, tone: "danger", label: "Rejected" },
  TASK_STATE_CANCELED: { icon: Ban, tone: "ink", label: "Cancelled" },
};

export function lookOfState({ state, condition }: Pick<TaskHeader, "state" | "condition">): StatusLook {
  if (condition === "abandoned") return { icon: Ban, tone: "ink", label: "Abandoned" };
  return condition === "lost" ? { icon: Unplug, tone: "danger", label: "Lost" } : STATES[state];
}

function lookOf(task: TaskHeader): StatusLook {
  const { state, condition, trouble, held, remoteTaskId, finishedAt } = task;
  if (condition || finishedAt) return lookOfState(task);
  if (trouble === "uncertain") return { icon: TriangleAlert, tone: "warning", label: "Delivery uncertain" };
  if (held) return { icon: Stamp, tone: "ink", label: "Needs approval" };
  if (state !== "TASK_STATE_UNSPECIFIED" || remoteTaskId) return STATES[state];
  return trouble
    ? { icon: CircleX, tone: "danger", label: "Not delivered" }
    : { icon: CircleDashed, tone: "ink", label: "Sending" };
}

export function TaskStatus({ task }: { task: TaskHeader }): ReactNode {
  return <Status {...lookOf(task)} />;
}
