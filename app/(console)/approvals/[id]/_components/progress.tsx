import {
  CircleCheck,
  CircleDashed,
  CircleQuestionMark,
  CircleX,
  type LucideIcon,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "@/app/_ui/link";
import { Time } from "@/app/_ui/time";
import { type ApprovalView, type Delivery, describeEnding } from "@/lib/approvals";

const LOOKS = {
  done: [CircleCheck, "text-success"],
  waiting: [CircleDashed, "text-ink-3"],
  unknown: [CircleQuestionMark, "text-ink-2"],
  doubt: [TriangleAlert, "text-warning"],
  failed: [CircleX, "text-danger"],
} satisfies Record<string, [LucideIcon, string]>;

type Step = [look: keyof typeof LOOKS, title: string, text: string, at?: string | null];

function deliveryStep(
  { status, error, deliveredAt, dismissed }: Delivery,
  agent: string,
  thing: string,
): Step {
  if (status === "succeeded") return ["done", "Delivered", `${agent} received the ${thing}.`, deliveredAt];
  if (status === "failed") return ["failed", "Not delivered", error ?? ""];
  if (status !== "uncertain")
    return [
      "waiting",
      "Not yet delivered",
      error ? `${error} Taskbay tries again by itself.` : `The ${thing} is on its way to ${agent}.`,
    ];
  const next = dismissed
    ? "It was dismissed."
    : "Taskbay never sends it twice. An operator can check or dismiss it in the task.";
  return ["doubt", "Delivery uncertain", `The ${thing} may or may not have arrived. ${next}`];
}

function evidenceStep(
  { evidence, confirmedAt, remedy }: NonNullable<ApprovalView["execution"]>,
  agent: string,
): Step {
  switch (evidence) {
    case "confirmed":
      return ["done", "Agent confirmed it ran", `${agent} reported a result for each call.`, confirmedAt];
    case "waiting":
      return ["waiting", "Not yet confirmed", `${agent} has not reported that the action ran.`];
    case "unavailable":
      return [
        "unknown",
        "Cannot be confirmed",
        "This kind of agent gives no sign that an action ran. The task shows what it said.",
      ];
    case "none":
      return [
        "doubt",
        "The agent never confirmed it",
        `It gave none of the signs that its framework normally gives, so the action may not have run. ${remedy ?? ""}`,
      ];
  }
}

/** What came of a closed request. Each step is a fact of its own, and claims only what is known. */
export function Progress({ approval }: { approval: ApprovalView }): ReactNode {
  const { closedAt, execution, refusal, agentName, replacedById, lapse, taskId } = approval;
  const steps: Step[] = [["done", "Recorded", describeEnding(approval), closedAt]];
  if (execution) steps.push(deliveryStep(execution, agentName, "approval"));
  else if (refusal) steps.push(deliveryStep(refusal, agentName, "refusal"));
  else
    steps.push([
      "unknown",
      "Nothing was sent",
      lapse || approval.requester
        ? ""
        : `${agentName} takes no refusal. Its task stays held until it is cancelled, or reviewers approve another answer.`,
    ]);
  if (execution && execution.status !== "failed") steps.push(evidenceStep(execution, agentName));

  return (
    <div className="space-y-3">
      <ol aria-label="Outcome" className="space-y-3">
        {steps.map(([look, title, text, at]) => {
          const [Icon, colour] = LOOKS[look];
          return (
            <li key={title} className="flex gap-3">
              <Icon className={`size-5! ${colour}`} />
              <div className="min-w-0 flex-1 wrap-anywhere">
                <p className="flex justify-between gap-2">
                  <span className="font-semibold">{title}</span>
                  <span className="text-sm text-ink-3">{at && <Time iso={at} seconds />}</span>
                </p>
                <p className="text-ink-2">{text}</p>
              </div>
            </li>
          );
        })}
      </ol>
      {(replacedById || lapse === "moved_on") && (
        <Link
          href={replacedById ? `/approvals/${replacedById}` : `/tasks/${taskId}`}
          className="link block py-1"
        >
          {replacedById ? "Open the request that took its place" : "See what the agent asks now"}
        </Link>
      )}
    </div>
  );
}
