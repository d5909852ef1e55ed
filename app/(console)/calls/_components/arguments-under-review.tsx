import type { ReactNode } from "react";
import type { ApprovalView } from "@/lib/approvals";
import { callsOf } from "@/lib/model/actions";
import { ArgumentsCard } from "./values";

/** The link names the revision, so that an edit cannot change the text between two of its pages. */
export function ArgumentsUnderReview({ approval }: { approval: ApprovalView }): ReactNode {
  return callsOf(approval.action).map(({ id, name, args }) => (
    <ArgumentsCard
      key={id}
      label="Action"
      tool={name}
      value={args}
      wholeAt={`/calls/${id}/read?request=${approval.id}&revision=${approval.revision}`}
    />
  ));
}
