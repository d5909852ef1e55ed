import type { ReactNode } from "react";
import { clip } from "@/app/_ui/format";
import { Link } from "@/app/_ui/link";
import { Notice } from "@/app/_ui/notice";
import { FocusKey } from "@/app/_ui/shortcuts";
import { getAgent } from "@/lib/agents";
import type { ApprovalView } from "@/lib/approvals";
import type { TaskView } from "@/lib/tasks";
import { currentActor } from "../../../_server/actor";
import { AgentForm } from "../../_components/agent-form";
import { Composer } from "../../_components/composer";
import { isOver, isUnderWay } from "./standing";

export function AnswerForm({ task }: { task: TaskView }): ReactNode {
  const { id, form, pauseId, operable, holdReason, condition, commands } = task;
  if (!form || !pauseId || !operable || condition) return null;
  return (
    <FocusKey shortcut={{ key: "F", label: "Fill in the form" }}>
      <AgentForm
        key={pauseId}
        form={form}
        question={{ taskId: id, pauseId }}
        submitLabel="Send"
        hidden={holdReason !== null || commands.some(isUnderWay)}
      />
    </FocusKey>
  );
}

export async function TaskComposer({
  task,
  approval,
}: {
  task: TaskView;
  approval?: ApprovalView;
}): Promise<ReactNode> {
  const { id, agentId, agentName, pauseId, holdReason } = task;
  if (!task.operable) return <Notice tone="info">You can follow this task, but not act on it.</Notice>;
  const actor = await currentActor();
  const over = isOver(task);
  if (over && (await getAgent(actor, agentId)).operableSkills) {
    return (
      <Notice tone="info">
        Your grant is for a skill, which allows no follow-ups.{" "}
        <Link href={`/tasks/new?agentId=${agentId}`} className="link">
          Start a new task
        </Link>
      </Notice>
    );
  }
  const addressee = clip(agentName, 30);
  // The context of a lost or abandoned task takes no more messages.
  const sameContext = task.remoteContextId && !task.condition;
  const followUp = {
    target: { agentId, tenant: task.tenant, ...(sameContext && { inContextOf: id }) },
    placeholder: sameContext ? `Follow up with ${addressee}` : `Message ${addressee}`,
    hint: sameContext ? "Starts a new task in the same context." : "Starts a new task.",
    submitLabel: sameContext ? "Follow up" : "Start task",
  };
  const reply = {
    target: { taskId: id, pauseId: pauseId ?? "" },
    placeholder: pauseId ? `Answer ${addressee}` : `Message ${addressee}`,
    hint: pauseId
      ? task.form
        ? "What you enter in the form goes with this."
        : "The agent is waiting for you."
      : task.remoteTaskId
        ? "The agent sees this."
        : "This can be sent only once the agent has confirmed the task.",
    submitLabel: "Send",
  };
  const lingers = holdReason && !task.held;
  const owedRefusal = task.held && approval?.refusal;
  const mayAsk =
    task.remoteTaskId &&
    !lingers &&
    !owedRefusal &&
    (!approval || approval.closedAt) &&
    !task.commands.some(isUnderWay);
  const untold =
    task.held &&
    approval?.status === "rejected" &&
    approval.refusalKind === "none" &&
    `${agentName} was not told of the rejection: cancel the task to stop it.`;
  return (
    <div className="space-y-1">
      {holdReason && (
        <Notice tone="info">
          {owedRefusal && owedRefusal.status !== "succeeded"
            ? `The proposal was turned down. The task is held until ${agentName} has had that answer, or it is cancelled.`
            : holdReason}{" "}
          {untold}
        </Notice>
      )}
      {/* Only hidden, so that a draft is still there when the hold ends. */}
      <div hidden={holdReason !== null}>
        <FocusKey shortcut={{ key: "R", label: "Write to the agent" }}>
          <Composer {...(over ? followUp : reply)} />
        </FocusKey>
      </div>
      {!over && (
        <Link
          href={`/approvals/new?taskId=${id}`}
          className={`link inline-block py-1 text-xs ${mayAsk ? "" : "invisible"}`}
        >
          {holdReason ? "Write an answer for reviewers to approve" : "Have a message approved first"}
        </Link>
      )}
    </div>
  );
}
