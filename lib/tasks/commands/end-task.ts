import { recordAuditEvent } from "@/lib/audit";
import type { Actor } from "@/lib/platform/actor";
import { transaction, type Tx } from "@/lib/platform/db";
import { lockTask, operableTask, type TaskRow } from "../find-task";
import { connectionFor } from "../following/remote-task";
import { stopFollowing } from "../following/subscriptions";
import { appendLocal } from "../ledger/append";
import { raise } from "../news";
import type { CommandView } from "../schemas";
import { accept } from "./accept";
import { TaskCommand } from "./entities";
import { requireOpen, requireReachable } from "./rules";
import { withdrawPending } from "./settle";

/** Asks the agent to stop. Messages that have not gone out yet never will. */
export function cancelTask(actor: Actor, taskId: string, idempotencyKey?: string): Promise<CommandView> {
  return accept(actor, {
    idempotencyKey,
    taskId,
    content: { cancel: taskId },
    async decide(db) {
      const task = await operableTask(db, actor, taskId);
      requireReachable(task.projection);
      await connectionFor(db, task);
      return { task, action: "cancelTask" };
    },
    write: (tx, { task }) => withdrawPending(tx, task, ["send"]),
  });
}

/** Closes the task on our side only, for one that the agent has lost or will not cancel. */
export function abandonTask(actor: Actor, taskId: string): Promise<void> {
  return transaction(async (tx) => {
    const task = await lockTask(tx, actor, taskId);
    requireOpen(task.projection);
    await abandon(tx, actor, task);
  });
}

export async function abandon(tx: Tx, actor: Actor, task: TaskRow): Promise<void> {
  await withdrawPending(tx, task, ["send", "cancelTask"]);
  await tx.em.nativeUpdate(
    TaskCommand,
    { taskId: task.id, status: { $in: ["failed", "uncertain"] }, resolution: null },
    { resolution: "dismissed", updatedAt: tx.now },
  );
  await appendLocal(tx, task, { kind: "task.abandoned", payload: {} });
  await stopFollowing(tx, task);
  await raise(tx, actor, task, { kind: "task.finished" });
  await recordAuditEvent(tx, actor, { action: "task.abandoned", agentId: task.agentId, taskId: task.id });
}
