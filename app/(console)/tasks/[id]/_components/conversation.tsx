import type { ReactNode } from "react";
import { Notice } from "@/app/_ui/notice";
import { Time } from "@/app/_ui/time";
import type { ApprovalView } from "@/lib/approvals";
import { newId } from "@/lib/platform/ids";
import type { TaskView } from "@/lib/tasks";
import { currentActor } from "../../../_server/actor";
import { WHAT_GOES, WHAT_STAYS } from "../../_components/redaction-words";
import { ReplyProvider } from "../../_components/reply";
import { TaskSurfaces } from "./a2ui/task-surfaces";
import { ApprovalCard } from "./approval-card";
import { AnswerForm, TaskComposer } from "./task-composer";
import { TaskNotices } from "./task-notices";
import { Timeline } from "./timeline";

interface Props {
  task: TaskView;
  /** Its latest request. */
  approval?: ApprovalView;
  /** For a page that has no room for them at the side. */
  notes?: ReactNode;
}

/** What has been said in a task, and below it the way to answer. */
export async function Conversation({ task, approval, notes }: Props): Promise<ReactNode> {
  const { membershipId } = await currentActor();
  return (
    <ReplyProvider key={task.id} firstKey={newId()} draftKey={`${membershipId}/${task.id}/message`}>
      {/* A reversed column starts at its end and stays there as it grows, until the reader scrolls away. */}
      <div
        role="region"
        aria-label="Timeline"
        tabIndex={0}
        className="relative flex min-h-0 flex-1 flex-col-reverse overflow-y-auto px-4 -outline-offset-2! md:px-6"
      >
        <div className="mx-auto mb-auto w-full max-w-195 space-y-3 py-6">
          {task.redactedAt ? (
            <Notice tone="info" title="Redacted">
              Taskbay removed {WHAT_GOES} for good (<Time iso={task.redactedAt} />
              ). {WHAT_STAYS}
            </Notice>
          ) : (
            <Timeline task={task} />
          )}
          <div className="space-y-3 empty:hidden md:ps-9">
            <TaskSurfaces task={task} />
            {approval && <ApprovalCard approval={approval} />}
            <AnswerForm task={task} />
          </div>
          <TaskNotices task={task} />
          <div className="pt-3 empty:hidden md:ps-9">{notes}</div>
        </div>
      </div>
      <div className="px-4 pb-4 empty:hidden md:px-6 md:pb-5 *:mx-auto *:max-w-195">
        <TaskComposer task={task} approval={approval} />
      </div>
    </ReplyProvider>
  );
}
