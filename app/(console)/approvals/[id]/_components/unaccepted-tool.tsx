import type { ReactNode } from "react";
import { Link } from "@/app/_ui/link";
import { Notice } from "@/app/_ui/notice";
import { isAdministrator } from "@/lib/access";
import type { RequestTool } from "@/lib/approvals";
import { currentActor } from "../../../_server/actor";

export async function UnacceptedTool({
  agentId,
  tool,
}: {
  agentId: string;
  tool: RequestTool;
}): Promise<ReactNode> {
  if (tool.status === "accepted") return null;
  return (
    <Notice tone="warning" title={tool.status === "new" ? "This tool is new" : "This tool has changed"}>
      No administrator had accepted its definition when this call was made, so no rule could approve the call.
      Approving it does not accept the tool.{" "}
      {isAdministrator(await currentActor()) && (
        <Link href={`/agents/${agentId}/tools`} className="link underline">
          Review the tools
        </Link>
      )}
    </Notice>
  );
}
