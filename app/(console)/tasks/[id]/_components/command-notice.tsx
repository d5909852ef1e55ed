import { Ban, CircleCheck, RefreshCw, Send } from "lucide-react";
import type { ReactNode } from "react";
import { ActionForm } from "@/app/_ui/action-form";
import { Button } from "@/app/_ui/button";
import { Notice } from "@/app/_ui/notice";
import { FocusKey } from "@/app/_ui/shortcuts";
import { Status, type StatusLook } from "@/app/_ui/status";
import { Time } from "@/app/_ui/time";
import { type CommandView, needsPerson, type TaskView } from "@/lib/tasks";
import { inboxItem } from "../../../_server/inbox-item";
import { BADGES } from "../../_components/badges";
import { resolveCommandAction } from "../../actions";

const DELIVERIES: Record<CommandView["status"], StatusLook> = {
  pending: BADGES.sending,
  dispatching: BADGES.sending,
  succeeded: { icon: CircleCheck, tone: "ink", label: "Delivered" },
  failed: BADGES.failed,
  uncertain: BADGES.uncertain,
};

export function Delivery({ command: { status, resolution } }: { command: CommandView }): ReactNode {
  const look: StatusLook =
    resolution === "withdrawn" ? { icon: Ban, tone: "ink", label: "Withdrawn" } : DELIVERIES[status];
  return (
    <span className="text-xs">
      <Status {...look} label={resolution === "resent" ? `${look.label}, sent again below` : look.label} />
    </span>
  );
}

type Props = { command: CommandView; task: TaskView };

/** What went wrong with a command, and the ways out. */
export function CommandNotice({ command, task }: Props): ReactNode {
  const { action, status, error, lastCheck } = command;
  if (status === "pending" && error) {
    return (
      <Notice tone="warning" title="Not sent yet">
        {error} Taskbay tries again by itself.
      </Notice>
    );
  }
  if (!needsPerson(command)) return null;

  const uncertain = status === "uncertain";
  const thing = command.approvalId ? "decision" : action === "send" ? "message" : "request to cancel";
  const title = uncertain ? "Delivery uncertain" : action === "send" ? "Not delivered" : "Not cancelled";
  return (
    <Notice tone={uncertain ? "warning" : "danger"} title={title}>
      <p>
        {error} {uncertain && `This ${thing} may or may not have arrived.`}
      </p>
      {uncertain && lastCheck && (
        <p>
          Checked at <Time iso={lastCheck.at} seconds />. {lastCheck.result}
        </p>
      )}
      {/* A lost task has one way out, which its own notice offers. */}
      {task.operable && task.condition !== "lost" && <RecoveryActions command={command} task={task} />}
    </Notice>
  );
}

async function RecoveryActions({ command, task }: Props): Promise<ReactNode> {
  const { agentEnabled } = await inboxItem(task.id);
  const { id, action, status, opensTask, pauseId, approvalId } = command;
  const uncertain = status === "uncertain";
  // A follow-up that did arrive may have paused for an approval, which a second one would answer.
  const mayHavePaused = uncertain && opensTask && task.remoteContextId !== null;
  const answerable = !approvalId && !task.holdReason && pauseId === task.pauseId && !mayHavePaused;
  const stillFits = agentEnabled && !task.finishedAt && !task.condition && (action !== "send" || answerable);
  const abandons = opensTask && !task.finishedAt;
  // The inbox leads on to its next item only once nothing else waits in this one.
  const last = !task.pauseId && !task.held && task.commands.filter(needsPerson).length === 1;
  const ways = [
    uncertain && agentEnabled && { way: "check", key: "V", label: "Check again", icon: <RefreshCw /> },
    stillFits && { way: "resend", key: "S", label: "Send again", icon: <Send />, done: "Sending again" },
    {
      way: "dismiss",
      key: "D",
      label: abandons ? "Abandon task" : "Dismiss",
      icon: null,
      done: abandons ? "Abandoned" : last ? "Dismissed" : undefined,
    },
  ].filter((one) => !!one);
  return (
    <div className="flex flex-wrap items-center gap-2 pt-1.5">
      {ways.map(({ way, key, label, icon, done }) => (
        <FocusKey key={way} shortcut={{ key, label: `${label}, with Enter` }}>
          <ActionForm action={resolveCommandAction} fields={{ id, way }} settles={done} className="space-y-2">
            <Button look={way === "check" ? "primary" : "secondary"} title={`${key}, then Enter`}>
              {icon}
              {label}
            </Button>
          </ActionForm>
        </FocusKey>
      ))}
      {uncertain && (
        <p className="text-xs">
          {agentEnabled && "Checking sends no message. "}
          {approvalId
            ? "If you dismiss an approval, its reviewers are asked again. A rejection stays in force."
            : stillFits && "Sending again could deliver it twice."}
        </p>
      )}
    </div>
  );
}
