import type { ReactNode } from "react";
import { withoutBidiMarks } from "@/app/_ui/format";
import { Notice } from "@/app/_ui/notice";
import { Row, Rows } from "@/app/_ui/rows";
import type { Trial } from "@/lib/approvals";
import { plural } from "@/lib/platform/plural";
import { describeTerms } from "../../../approvals/_components/describe-terms";

export function TrialView({ trial: { tried, matches, shortfall } }: { trial: Trial }): ReactNode {
  return (
    <div role="status" aria-label="Trial" className="space-y-2">
      {shortfall && (
        <Notice tone="warning" title="It needs more reviewers than it would have">
          {shortfall}
        </Notice>
      )}
      <p className="text-ink-2">
        It matches {matches.length} of the last {plural(tried, "request")}. Nothing has been saved.
      </p>
      {matches.length > 0 && (
        <Rows label="Matches">
          {matches.map(({ approvalId, title, agentName, certain, terms }) => (
            <Row
              key={approvalId}
              title={
                <a href={`/approvals/${approvalId}`} target="_blank" className="link" dir="auto">
                  {withoutBidiMarks(title)}
                </a>
              }
              detail={`${agentName}${certain ? "" : " · Taskbay cannot tell whether the policy covers this one"}`}
            >
              <span className="text-sm">
                {describeTerms(terms)} · {terms.risk} risk
              </span>
            </Row>
          ))}
        </Rows>
      )}
    </div>
  );
}
