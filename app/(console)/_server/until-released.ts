import type { MemberActor } from "@/lib/platform/actor";
import { needsRelease } from "@/lib/tasks/restored";
import type { Choices } from "../approvals/[id]/_components/choices";

/** Takes approving off the offer while the task awaits its release after a restore. */
export async function untilReleased(actor: MemberActor, taskId: string, offered: Choices): Promise<Choices> {
  const choices = offered.choices.filter((choice) => choice !== "approve" && choice !== "edit");
  if (choices.length === offered.choices.length || !(await needsRelease(actor, taskId))) return offered;
  return { ...offered, choices, note: "This can be approved once an administrator has released its task." };
}
