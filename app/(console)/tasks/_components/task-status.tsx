import type { ReactNode } from "react";
import { Status } from "@/app/_ui/status";
import type { TaskHeader } from "@/lib/tasks";
import { inboxItem } from "../../_server/inbox-item";
import { badgeOf, BADGES } from "./badges";

export async function TaskStatus({ task }: { task: TaskHeader }): Promise<ReactNode> {
  const item = task.finishedAt ? undefined : await inboxItem(task.id);
  return <Status {...BADGES[badgeOf(task, item)]} />;
}
