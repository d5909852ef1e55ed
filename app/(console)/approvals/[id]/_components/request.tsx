import type { ReactNode } from "react";
import { ButtonLink } from "@/app/_ui/button";
import { RemoveButton } from "@/app/_ui/end-button";
import { Exact } from "@/app/_ui/exact";
import { withoutBidiMarks } from "@/app/_ui/format";
import { Link } from "@/app/_ui/link";
import { memberName } from "@/app/_ui/member-name";
import { Notice } from "@/app/_ui/notice";
import { Section } from "@/app/_ui/panes";
import { PlainText } from "@/app/_ui/plain-text";
import { Time } from "@/app/_ui/time";
import { isAdministrator } from "@/lib/access";
import {
  type ApprovalView,
  listReviewers,
  listRevisions,
  neighboursOf,
  relatedRequests,
  type RevisionView,
  surplusVotes,
} from "@/lib/approvals";
import { type Action, sectionsOf } from "@/lib/model/actions";
import { digestOf, newId } from "@/lib/platform/ids";
import { runtime } from "@/lib/platform/runtime";
import { ReleaseNotice } from "../../../_components/release-notice";
import { currentActor } from "../../../_server/actor";
import type { Params } from "../../../_server/reading";
import { RequestStatus } from "../../_components/request-status";
import { withdrawRequestAction } from "../../actions";
import { ActionView } from "./action-view";
import { choicesFor } from "./choices";
import { DecisionFrame } from "./decision-frame";
import { EarlierRequest } from "./earlier-request";
import { History } from "./history";
import { Progress } from "./progress";
import { Quorum } from "./quorum";
import { WhatNext } from "./what-next";

interface Props {
  approval: ApprovalView;
  /** The panel that the address asks for. */
  opened?: string;
  /** The inbox's parameters, when it is shown there. The inbox has its own header and its own next item. */
  inboxParams?: Params;
  notes: ReactNode;
}

export async function Request({ approval, opened, inboxParams, notes }: Props): Promise<ReactNode> {
  const actor = await currentActor();
  const { id, taskId, requester, closedAt, summary, agentName } = approval;
  const [revisions, { newer, older }, reviewers, { earlier, later }, surplus] = await Promise.all([
    listRevisions(actor, id, { limit: 20 }),
    inboxParams ? { newer: undefined, older: undefined } : neighboursOf(actor, id),
    approval.reviewable && !closedAt ? listReviewers(actor, id) : null,
    relatedRequests(actor, approval),
    surplusVotes(approval),
  ]);
  const next = [later, older, newer].find((one) => one && !one.closedAt && !one.obstacle);
  const mayWithdraw =
    requester && !closedAt && (requester.membershipId === actor.membershipId || isAdministrator(actor));

  return (
    <DecisionFrame
      key={id}
      approval={approval}
      sections={sectionsOf(approval.action)}
      {...await choicesFor(actor, approval, reviewers, surplus)}
      opened={opened}
      inboxParams={inboxParams}
      nonce={newId()}
      draftKey={`${actor.membershipId}/${taskId}`}
      links={{
        task: `/tasks/${taskId}`,
        newer: newer && `/approvals/${newer.id}`,
        older: older && `/approvals/${older.id}`,
      }}
      next={next && <NextRequest next={next} sameTask={next.taskId === taskId} />}
    >
      <div className="space-y-2">
        <div role="status" aria-label="Status">
          <RequestStatus approval={approval} />
        </div>
        <h2 className="text-lg font-semibold md:text-xl">
          <Exact text={approval.displayTitle} />
        </h2>
        <p className="text-sm wrap-anywhere text-ink-2">
          From{" "}
          <bdi className="font-medium">
            {requester ? `${memberName(requester)}, for ${agentName}` : agentName}
          </bdi>{" "}
          · {closedAt ? "Closed" : "Expires"} <Time iso={closedAt ?? approval.expiresAt} />
        </p>
      </div>
      <ReleaseNotice taskId={taskId} />
      {closedAt && <Progress approval={approval} />}
      {closedAt && <WhatNext approval={approval} later={later} />}
      {earlier.map((one) => (
        <EarlierRequest key={one.id} earlier={one} />
      ))}
      <ActionView approval={approval} earlier={comparisons(approval, revisions.items, earlier[0])} />
      <Quorum approval={approval} surplus={surplus} />
      {reviewers?.shortfall && (
        <Notice tone="warning" title="Too few people can approve this">
          {reviewers.shortfall} {howToAddReviewers(approval)} Until then the action does not run.
        </Notice>
      )}
      <Section title="Background" hint={summary && `In the words of ${memberName(requester) ?? "the agent"}`}>
        {summary && (
          <blockquote className="border-s-2 border-line-strong ps-3 text-ink-2">
            <PlainText text={summary} />
          </blockquote>
        )}
        <p className="wrap-anywhere text-ink-2">
          In the task{" "}
          <Link href={`/tasks/${taskId}`} className="link underline" dir="auto">
            {withoutBidiMarks(approval.taskTitle)}
          </Link>
        </p>
      </Section>
      {notes}
      <History approval={approval} revisions={revisions.items} />
      {mayWithdraw && (
        <RemoveButton
          action={withdrawRequestAction}
          id={id}
          verb="Withdraw"
          what="this request"
          consequence="Nothing is sent to the agent."
        />
      )}
    </DecisionFrame>
  );
}

function howToAddReviewers({ missing }: ApprovalView): string {
  if (!runtime().config.oidc) return "Colleagues can join once sign-in is set up.";
  const team = missing.teams.length > 0 ? ", or add them to the team" : "";
  return `An administrator can give more people access to this agent${team}.`;
}

/** Two tasks can have requests with one title, so this says whose the next one is. */
function NextRequest({ next, sameTask }: { next: ApprovalView; sameTask: boolean }): ReactNode {
  return (
    <div className="flex items-center justify-between gap-3 text-sm">
      <p className="min-w-0 *:block *:truncate">
        <span className="text-ink-3">
          {sameTask ? (
            "New request in this task"
          ) : (
            <>
              In another task: <bdi>{withoutBidiMarks(next.taskTitle)}</bdi>
            </>
          )}
        </span>
        <bdi className="font-medium">{withoutBidiMarks(next.displayTitle)}</bdi>
      </p>
      <ButtonLink href={`/approvals/${next.id}`} look={sameTask ? "primary" : "secondary"}>
        {sameTask ? "Review it" : "Review next"}
      </ButtonLink>
    </div>
  );
}

/** The earlier versions of the action that are worth comparing it with, each once. */
function comparisons(
  approval: ApprovalView,
  revisions: RevisionView[],
  earlier?: ApprovalView,
): { name: string; action: Action }[] {
  const shapeOf = (action: Action): string =>
    digestOf([action.kind, sectionsOf(action).map(({ tool }) => tool)]);
  const seen = new Set([approval.digest]);
  const previous = revisions.find(({ number }) => number === approval.revision - 1);
  return [
    { name: "the original", action: approval.proposedAction },
    { name: `revision ${previous?.number}`, action: previous?.action },
    { name: "the earlier request", action: earlier?.action },
  ].flatMap(({ name, action }) => {
    if (!action || seen.has(digestOf(action)) || shapeOf(action) !== shapeOf(approval.action)) return [];
    seen.add(digestOf(action));
    return { name, action };
  });
}
