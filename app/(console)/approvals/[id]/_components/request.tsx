import type { ReactNode } from "react";
import { ButtonLink } from "@/app/_ui/button";
import { EndButton } from "@/app/_ui/end-button";
import { Exact } from "@/app/_ui/exact";
import { inOrder } from "@/app/_ui/format";
import { Link } from "@/app/_ui/link";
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
  turnedDownEarlier,
} from "@/lib/approvals";
import { sectionsOf } from "@/lib/model/actions";
import { digestOf, newId } from "@/lib/platform/ids";
import { ReleaseNotice } from "../../../_components/release-notice";
import { currentActor } from "../../../_server/actor";
import type { Params } from "../../../_server/reading";
import { untilReleased } from "../../../_server/until-released";
import { Standing } from "../../_components/standing";
import { withdrawRequestAction } from "../../actions";
import { ActionView } from "./action-view";
import { choicesFor } from "./choices";
import { DecisionFrame } from "./decision-frame";
import { History } from "./history";
import { Predecessor } from "./predecessor";
import { Progress } from "./progress";
import { Quorum } from "./quorum";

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
  const [revisions, { newer, older }, reviewers, turnedDown] = await Promise.all([
    listRevisions(actor, id, { limit: 20 }),
    inboxParams ? { newer: undefined, older: undefined } : neighboursOf(actor, id),
    approval.reviewable && !closedAt ? listReviewers(actor, id) : null,
    approval.replacesId && !closedAt ? turnedDownEarlier(actor, approval) : null,
  ]);
  const proposed = approval.proposedAction ?? approval.action;
  const previous = revisions.items.find(({ number }) => number === approval.revision - 1);
  const earlier = [
    approval.proposedAction && { name: "the original", action: proposed },
    previous &&
      previous.digest !== digestOf(proposed) && {
        name: `revision ${previous.number}`,
        action: previous.action,
      },
  ];
  const next = older ?? newer;
  const mayWithdraw =
    requester && !closedAt && (requester.membershipId === actor.membershipId || isAdministrator(actor));

  return (
    <DecisionFrame
      key={id}
      approval={approval}
      sections={sectionsOf(approval.action)}
      {...await untilReleased(actor, taskId, await choicesFor(actor, approval, reviewers))}
      opened={opened}
      inboxParams={inboxParams}
      nonce={newId()}
      draftKey={`${actor.membershipId}/${taskId}`}
      links={{
        task: `/tasks/${taskId}`,
        newer: newer && `/approvals/${newer.id}`,
        older: older && `/approvals/${older.id}`,
      }}
      next={next && <ButtonLink href={`/approvals/${next.id}`}>Review next</ButtonLink>}
    >
      <div className="space-y-2">
        <div role="status" aria-label="Status">
          <Standing approval={approval} />
        </div>
        <h2 className="text-lg font-semibold md:text-xl">
          <Exact text={approval.displayTitle} />
        </h2>
        <p className="text-sm wrap-anywhere text-ink-2">
          From{" "}
          <bdi className="font-medium">{requester ? `${requester.name}, for ${agentName}` : agentName}</bdi> ·{" "}
          {closedAt ? "Closed" : "Expires"} <Time iso={closedAt ?? approval.expiresAt} />
        </p>
      </div>
      <ReleaseNotice taskId={taskId} />
      {closedAt ? (
        <Progress approval={approval} />
      ) : (
        <Predecessor approval={approval} turnedDown={turnedDown} />
      )}
      <ActionView approval={approval} earlier={earlier.filter((one) => !!one)} />
      <Quorum approval={approval} />
      {reviewers?.shortfall && (
        <Notice tone="warning" title="Too few people can approve this">
          {reviewers.shortfall} An administrator can add grants or team members.
        </Notice>
      )}
      <Section title="Context" hint={summary && `In the words of ${requester?.name ?? "the agent"}`}>
        {summary && (
          <blockquote className="border-s-2 border-line-strong ps-3 text-ink-2">
            <PlainText text={summary} />
          </blockquote>
        )}
        <p className="wrap-anywhere text-ink-2">
          In the task{" "}
          <Link href={`/tasks/${taskId}`} className="link underline" dir="auto">
            {inOrder(approval.taskTitle)}
          </Link>
        </p>
      </Section>
      {notes}
      <History approval={approval} revisions={revisions.items} />
      {mayWithdraw && (
        <EndButton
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
