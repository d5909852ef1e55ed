import type { ReactNode } from "react";
import { getApproval } from "@/lib/approvals";
import { orNotFound, readPage } from "../../_server/reading";
import { Notes } from "../../tasks/_components/notes";
import { SeenBy } from "../../tasks/_components/ownership";
import { Request } from "./_components/request";

export default async function ApprovalPage(props: PageProps<"/approvals/[id]">): Promise<ReactNode> {
  const { actor, params, id } = await readPage(props);
  const approval = await orNotFound(getApproval(actor, id));
  const { taskId } = approval;
  return (
    <>
      <SeenBy taskId={taskId} />
      <Request approval={approval} opened={params.do} notes={<Notes taskId={taskId} params={params} />} />
    </>
  );
}
