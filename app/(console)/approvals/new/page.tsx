import type { ReactNode } from "react";
import { inOrder } from "@/app/_ui/format";
import { Link } from "@/app/_ui/link";
import { Notice } from "@/app/_ui/notice";
import { PageBody, PageHeader } from "@/app/_ui/panes";
import { newId } from "@/lib/platform/ids";
import { getTask } from "@/lib/tasks";
import { currentActor } from "../../_server/actor";
import { orNotFound, readParams, type SearchParams } from "../../_server/reading";
import { RequestForm } from "./request-form";

export default async function NewRequestPage({
  searchParams,
}: {
  searchParams: SearchParams;
}): Promise<ReactNode> {
  const task = await orNotFound(getTask(await currentActor(), (await readParams(searchParams)).taskId ?? ""));
  return (
    <>
      <PageHeader title="Ask for approval" parent={{ href: "/approvals", label: "Approvals" }} />
      <PageBody narrow>
        <p className="wrap-anywhere text-ink-2">
          Write what <bdi>{task.agentName}</bdi> should get in{" "}
          <Link href={`/tasks/${task.id}`} className="link underline" dir="auto">
            {inOrder(task.title)}
          </Link>
          . The task is held until someone else has decided, and nothing is sent unless they approve.
        </p>
        {task.operable ? (
          <RequestForm target={{ taskId: task.id, pauseId: task.pauseId ?? "", nonce: newId() }} />
        ) : (
          <Notice tone="info">You can follow this task, but not act on it.</Notice>
        )}
      </PageBody>
    </>
  );
}
