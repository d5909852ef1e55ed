import { Stamp } from "lucide-react";
import type { ReactNode } from "react";
import { Exact } from "@/app/_ui/exact";
import { withoutBidiMarks } from "@/app/_ui/format";
import { Link } from "@/app/_ui/link";
import { memberName } from "@/app/_ui/member-name";
import { Empty, PageBody, PageHeader, Section } from "@/app/_ui/panes";
import { Pager, Row, Rows } from "@/app/_ui/rows";
import { type ApprovalView, listApprovals } from "@/lib/approvals";
import { type ListProps, orNotFound, pageAt, readPage } from "../../_server/reading";
import { PoliciesToCheck } from "../../settings/policies/_components/policies-to-check";
import { RequestStatus } from "../_components/request-status";
import { RowKeys } from "../_components/row-keys";
import { ShortfallNotice } from "../_components/shortfall-notice";

export default async function ApprovalsPage(props: PageProps<"/approvals">): Promise<ReactNode> {
  const { actor, params } = await readPage(props);
  const [open, closed] = await orNotFound(
    Promise.all([
      listApprovals(actor, { status: "open", ...pageAt(params.open) }),
      listApprovals(actor, { status: "closed", limit: 20, cursor: params.closed }),
    ]),
  );
  return (
    <>
      <PageHeader title="Approvals">
        <RowKeys />
      </PageHeader>
      <PageBody narrow>
        <ShortfallNotice />
        <PoliciesToCheck />
        {open.items.length > 0 || params.open ? (
          <Requests title="Open" name="open" page={open} params={params} />
        ) : (
          <Empty
            icon={Stamp}
            title="Nothing needs approval"
            text="When an agent asks for permission to do something, its request appears here."
          />
        )}
        {closed.items.length > 0 && <Requests title="Closed" name="closed" page={closed} params={params} />}
      </PageBody>
    </>
  );
}

type RequestsProps = ListProps<ApprovalView> & { title: string; name: string };

function Requests({ title, name, page, params }: RequestsProps): ReactNode {
  return (
    <Section title={title}>
      <Rows label={title} empty="There are no more.">
        {page.items.map((approval) => (
          <Row
            key={approval.id}
            title={
              <Link href={`/approvals/${approval.id}`} data-row className="link py-0.5">
                <Exact text={approval.displayTitle} />
              </Link>
            }
            detail={
              <>
                <bdi>{approval.agentName}</bdi> ·{" "}
                <bdi>{approval.dialect === "call" ? "Tool call" : withoutBidiMarks(approval.taskTitle)}</bdi>
                {!approval.closedAt &&
                  approval.assignee &&
                  ` · Delegated to ${memberName(approval.assignee)}`}
              </>
            }
          >
            <RequestStatus approval={approval} />
          </Row>
        ))}
      </Rows>
      <Pager name={name} params={params} next={page.next} />
    </Section>
  );
}
