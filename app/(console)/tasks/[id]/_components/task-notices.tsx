import type { ReactNode } from "react";
import { type Look } from "@/app/_ui/button";
import { Confirm } from "@/app/_ui/confirm";
import { Notice } from "@/app/_ui/notice";
import { FocusKey } from "@/app/_ui/shortcuts";
import type { TaskView } from "@/lib/tasks";
import { ReleaseNotice } from "../../../_components/release-notice";
import { abandonAction } from "../../actions";
import { CommandNotice } from "./command-notice";
import { SignInNotice } from "./sign-in-notice";

/** What stands between the task and its end, shown below its last message. */
export function TaskNotices({ task }: { task: TaskView }): ReactNode {
  const { agentName, condition, followProblem, state } = task;
  const cancels = task.commands.filter(({ action }) => action === "cancelTask");
  const asked =
    !task.finishedAt && cancels.some(({ status }) => status !== "failed" && status !== "uncertain");
  // A message's notice stands beside it, unless the message is on another page.
  const shown = new Set(task.messages.map(({ messageId }) => messageId));
  const elsewhere = task.commands.filter(({ messageId }) => messageId !== null && !shown.has(messageId));
  return (
    <div className="space-y-2 empty:hidden md:ps-9">
      {[...elsewhere, ...cancels].map((command) => (
        <CommandNotice key={command.id} command={command} task={task} />
      ))}
      {!task.finishedAt && <ReleaseNotice taskId={task.id} />}
      {asked && (
        <Notice tone="info" title="Cancelling">
          The task stays open until {agentName} says that it has stopped.
        </Notice>
      )}
      {state === "TASK_STATE_AUTH_REQUIRED" && !condition && <SignInNotice task={task} />}
      {followProblem && !condition && (
        <Notice tone="warning" title="No news from the agent">
          {followProblem} Taskbay keeps asking.
        </Notice>
      )}
      {condition === "lost" && (
        <Notice tone="danger" title="Task lost">
          <p className="pb-1.5">
            {agentName} no longer knows this task, probably because it restarted. What it sent before is kept
            here.
          </p>
          <FocusKey shortcut={{ key: "D", label: "Abandon the task, with Enter" }}>
            <AbandonButton task={task} />
          </FocusKey>
        </Notice>
      )}
      {condition === "abandoned" && (
        <Notice tone="info" title="Abandoned">
          The task was closed in Taskbay. {agentName} was not told.
        </Notice>
      )}
      {!task.finishedAt && !condition && cancels.length > 0 && <AbandonButton task={task} />}
    </div>
  );
}

export function AbandonButton({ task, look }: { task: TaskView; look?: Look }): ReactNode {
  if (!task.operable) return null;
  return (
    <Confirm
      look={look}
      trigger="Abandon task"
      title="Abandon this task?"
      text={`Taskbay closes it and stops following it. ${task.agentName} is not told, and may go on working, so this conversation takes no more messages.`}
      yes="Yes, abandon it"
      action={abandonAction}
      fields={{ id: task.id }}
      settles="Abandoned"
    />
  );
}
