import type { ReactNode } from "react";
import { Notice } from "@/app/_ui/notice";
import type { TaskView } from "@/lib/tasks";

/** Stands where someone who is alone on a task would otherwise be offered to open a request. */
export function NobodyElseCanApprove({ task }: { task: TaskView }): ReactNode {
  return (
    <Notice tone="info" title="There is nobody else to approve it">
      You cannot approve your own request, and only you have access to this task.{" "}
      {task.held
        ? `If the action is still needed, cancel this task and start a new one. ${task.agentName} can then ask again, and you can decide what it asks.`
        : "You can send the agent a message from the task instead."}
    </Notice>
  );
}
