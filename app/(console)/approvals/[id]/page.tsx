import type { ReactNode } from "react";
import { getApproval } from "@/lib/approvals";
import { currentActor } from "../../_server/actor";
import { orNotFound, readParams } from "../../_server/reading";
import { Notes } from "../../tasks/_components/notes";
import { SeenBy } from "../../tasks/_components/ownership";
import { Request } from "./_components/request";

export default async function ApprovalPage({
  params,
  searchParams,
}: PageProps<"/approvals/[id]">): Promise<ReactNode> {
  const approval = await orNotFound(getApproval(await currentActor(), (await params).id));
  const { taskId } = approval;
  const query = await readParams(searchParams);
  return (
    <>
      <SeenBy taskId={taskId} />
      <Request approval={approval} opened={query.do} notes={<Notes taskId={taskId} params={query} />} />
    </>
  );
}
