import type { ReactNode } from "react";
import { Link } from "@/app/_ui/link";
import { Notice } from "@/app/_ui/notice";
import { type ApprovalView, describeEnding } from "@/lib/approvals";

interface Props {
  approval: ApprovalView;
  /** The latest request that led to this one and got a no. */
  turnedDown: ApprovalView | null;
}

/** Where an open request came from. */
export function Predecessor({ approval: { replacesId }, turnedDown }: Props): ReactNode {
  if (!replacesId) return null;
  const link = (
    <Link href={`/approvals/${turnedDown?.id ?? replacesId}`} className="link underline">
      An earlier request
    </Link>
  );
  if (!turnedDown) return <Notice tone="info">{link} led to this one.</Notice>;
  const reason = turnedDown.status !== "expired" && turnedDown.decisions.at(-1)?.rationale;
  return (
    <Notice tone="warning">
      <p className="wrap-anywhere">
        {link} was not approved. {describeEnding(turnedDown)}
      </p>
      {reason && <bdi className="block wrap-anywhere whitespace-pre-wrap">“{reason}”</bdi>}
    </Notice>
  );
}
