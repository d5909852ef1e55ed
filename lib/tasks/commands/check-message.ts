import type { Actor } from "@/lib/platform/actor";
import type { Db } from "@/lib/platform/db";
import type { TaskRow } from "../find-task";
import { connectionFor } from "../following/remote-task";
import { type MessageKind, requireDeliverable } from "./hold";
import { requireAnswerable, requireOpen } from "./rules";
import { checkSkillBound } from "./skill-bound";

/**
 * The checks on everything that a person writes into a task: a message, a resend, or a request opened by hand.
 * `pauseId` is the pause that they saw, by default the present one.
 */
export async function checkMessage(
  db: Db,
  actor: Actor,
  task: TaskRow,
  { kind, pauseId = task.projection.pauseId }: { kind: MessageKind; pauseId?: string | null },
): Promise<{ pauseId: string | null; skillBound: boolean }> {
  requireOpen(task.projection);
  await requireDeliverable(db, task, kind);
  requireAnswerable(task.projection, pauseId);
  return { pauseId, skillBound: await checkSkillBound(db, actor, task, await connectionFor(db, task)) };
}
