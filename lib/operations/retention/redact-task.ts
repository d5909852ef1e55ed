import { requireAdministrator } from "@/lib/access";
import { finishReviews } from "@/lib/approvals";
import { type Actor, systemActor } from "@/lib/platform/actor";
import { transaction } from "@/lib/platform/db";
import { lockTask, readableTask, redact, requireRedactable } from "@/lib/tasks";

/** Removes a finished task's content for good. False when that had been done already. */
export function redactTask(actor: Actor, taskId: string): Promise<boolean> {
  return transaction(async (tx) => {
    await readableTask(tx, actor, taskId);
    requireAdministrator(actor);
    const task = await lockTask(tx, systemActor(actor.organizationId), taskId);
    if (task.redactedAt) return false;
    await requireRedactable(tx, task);
    await finishReviews(tx, [task]);
    await redact(tx, actor, [task]);
    return true;
  });
}
