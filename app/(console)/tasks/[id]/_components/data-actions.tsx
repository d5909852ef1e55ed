import { Eraser } from "lucide-react";
import type { ReactNode } from "react";
import { DownloadLink } from "@/app/_ui/button";
import { Confirm } from "@/app/_ui/confirm";
import { isAdministrator } from "@/lib/access";
import type { TaskView } from "@/lib/tasks";
import { currentActor } from "../../../_server/actor";
import { WHAT_GOES, WHAT_STAYS } from "../../_components/redaction-words";
import { redactAction } from "../../actions";

export async function DataActions({ task }: { task: TaskView }): Promise<ReactNode> {
  const mayRedact = task.finishedAt && !task.redactedAt && isAdministrator(await currentActor());
  return (
    <>
      <DownloadLink href={`/api/v1/tasks/${task.id}/export`}>Export</DownloadLink>
      {mayRedact && (
        <Confirm
          icon={Eraser}
          trigger="Redact"
          title="Redact this task?"
          text={`Taskbay removes ${WHAT_GOES} for good. ${WHAT_STAYS}`}
          yes="Yes, redact it"
          action={redactAction}
          fields={{ id: task.id }}
        />
      )}
    </>
  );
}
