import type { ReactNode } from "react";
import { Notice } from "@/app/_ui/notice";
import { FocusKey } from "@/app/_ui/shortcuts";
import { getAgent } from "@/lib/agents";
import type { Actor } from "@/lib/platform/actor";
import { getSurfaces, type TaskView } from "@/lib/tasks";
import { currentActor } from "../../../../_server/actor";
import { inboxItem } from "../../../../_server/inbox-item";
import { orNotFound } from "../../../../_server/reading";
import { needsFollowUp, isUnderWay } from "../task-progress";
import { LazySurface } from "./lazy-surface";

/** The A2UI surfaces of a task, each as the agent last left it. */
export async function TaskSurfaces({ task }: { task: TaskView }): Promise<ReactNode> {
  const actor = await currentActor();
  const { surfaces, problems } = await orNotFound(getSurfaces(actor, task.id));
  if (surfaces.length + problems.length === 0) return null;
  const followsUp = needsFollowUp(task);
  const target = { taskId: task.id, pauseId: task.pauseId, followsUp };
  const closedBecause = await obstacleTo(actor, task, followsUp);
  return (
    <>
      {surfaces.length > 0 && (
        <FocusKey shortcut={{ key: task.form ? undefined : "F", label: "Fill in the agent's form" }}>
          <div className="space-y-3">
            {surfaces.map((surface) => (
              <LazySurface
                key={`${task.id}/${surface.id}`}
                json={JSON.stringify(surface)}
                agentName={task.agentName}
                target={target}
                closedBecause={closedBecause}
              />
            ))}
          </div>
        </FocusKey>
      )}
      {problems.length > 0 && (
        <Notice tone="warning" title="Part of the agent's form is not shown">
          {problems.map((problem, at) => (
            <p key={at}>{problem}</p>
          ))}
        </Notice>
      )}
    </>
  );
}

/** Why no button can send at the moment. The command would be refused anyway; this says so beforehand. */
async function obstacleTo(actor: Actor, task: TaskView, followsUp: boolean): Promise<string | null> {
  if (!task.operable) return "You do not have access to send from here.";
  if (task.holdReason) return "Nothing can be sent from here while the agent waits for approval.";
  if (!(await inboxItem(task.id)).agentEnabled) return "The agent is disabled.";
  if (followsUp)
    return (await getAgent(actor, task.agentId)).operableSkills && "Your access does not include follow-ups.";
  return task.commands.some(isUnderWay) ? "Sending…" : null;
}
