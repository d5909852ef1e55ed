import type { ReactNode } from "react";
import { Confirm } from "@/app/_ui/confirm";
import { Link } from "@/app/_ui/link";
import { Notice } from "@/app/_ui/notice";
import { isAdministrator } from "@/lib/access";
import { plural } from "@/lib/platform/plural";
import { countRestoredTasks, needsRelease } from "@/lib/tasks/restored";
import { currentActor } from "../_server/actor";
import { releaseTasksAction } from "../settings/data/actions";

/** On every page, for administrators: nobody else can end the wait, so they must not miss it. */
export async function ReleaseBanner(): Promise<ReactNode> {
  const actor = await currentActor();
  const count = isAdministrator(actor) ? await countRestoredTasks(actor) : 0;
  return (
    count > 0 && (
      <p className="border-b border-warning/30 bg-warning-soft px-4 py-2 text-sm text-ink-2">
        Taskbay runs on a restored backup or a copy of its data.{" "}
        <Link href="/settings/data" className="link underline">
          Review {plural(count, "open task")} to release
        </Link>
      </p>
    )
  );
}

/** For whoever meets such a task, or its request. */
export async function ReleaseNotice({ taskId }: { taskId: string }): Promise<ReactNode> {
  const actor = await currentActor();
  if (!(await needsRelease(actor, taskId))) return null;
  return (
    <Notice tone="warning" title="Needs an administrator's release">
      <p className="pb-1.5">
        Taskbay was restored from a backup or a copy, and this task may have been answered or rejected since.
        Until it is released nothing can be approved, and an answer is sent only if the agent shows that it
        has had none.
      </p>
      {isAdministrator(actor) && <ReleaseButton trigger="Release task" what="this task" id={taskId} />}
    </Notice>
  );
}

/** With no `id`, it releases all. */
export function ReleaseButton({
  trigger,
  what,
  id,
}: {
  trigger: string;
  what: string;
  id?: string;
}): ReactNode {
  return (
    <div>
      <Confirm
        trigger={trigger}
        title={`Release ${what}?`}
        text="Check first what happened in the original after the backup or the copy was made. Once released, a request that was rejected then can be approved, and a question that was answered then can be answered again."
        yes="Yes, release"
        action={releaseTasksAction}
        fields={id ? { id } : { all: "true" }}
      />
    </div>
  );
}
