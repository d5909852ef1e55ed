import { recordAuditEvent } from "@/lib/audit";
import { isFinished } from "@/lib/model/states";
import type { Actor } from "@/lib/platform/actor";
import { db, transaction, type Tx } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { lockTask, operableTask, type TaskRow, touchTask } from "../find-task";
import { connectionFor } from "../following/remote-task";
import { queueRequestSync } from "../ledger/append";
import { readableCommand } from "../queries";
import { releaseToResend } from "../restored/release";
import { isCanceling } from "../review";
import type { CommandView } from "../schemas";
import { toCommandView } from "../views";
import { accept, type Intent, storedMessageOf } from "./accept";
import { checkMessage } from "./check-message";
import { abandon } from "./end-task";
import { TaskCommand } from "./entities";
import { requireNoRefusedContent } from "./hold";
import { requireReachable, requireNeedsPerson } from "./rules";
import { lookForCommand } from "./settle";

/** The ways out of a command that failed or whose outcome is unknown. */

/** Looks for the command at the agent once more. Sends nothing. */
export function checkCommand(actor: Actor, commandId: string): Promise<CommandView> {
  return transaction(async (tx) => {
    const { task, command } = await lockUnresolved(tx, actor, commandId);
    if (command.status !== "uncertain")
      throw new TaskbayError("command_settled", "There is nothing to check: it was not delivered.");
    await connectionFor(tx, task);
    await lookForCommand(tx, command);
    return toCommandView(command);
  });
}

export function dismissCommand(actor: Actor, commandId: string): Promise<CommandView> {
  return transaction(async (tx) => {
    const { task, command } = await lockUnresolved(tx, actor, commandId);
    await resolve(tx, actor, task, command, "dismissed");
    if (command.approvalId) await queueRequestSync(tx, task);
    // Without its first message the task has nothing left to wait for.
    if (command.opensTask && !isFinished(task.state)) await abandon(tx, actor, task);
    return toCommandView(await readableCommand(tx, actor, commandId));
  });
}

/** Makes a new command with a new message ID. If the first did arrive, the agent gets both. */
export async function resendCommand(
  actor: Actor,
  commandId: string,
  idempotencyKey?: string,
): Promise<CommandView> {
  const original = await readableCommand(db(), actor, commandId);
  const { taskId, opensTask, pauseId = null } = original;
  const message = original.action === "send" && !original.approvalId ? await storedMessageOf(original) : null;
  return accept(actor, {
    idempotencyKey,
    taskId,
    content: { resend: original.id },
    async decide(db) {
      const task = await operableTask(db, actor, taskId);
      requireNeedsPerson(await readableCommand(db, actor, commandId));
      if (original.approvalId)
        throw new TaskbayError("approval_reserved", "A decision is never sent twice. Dismiss it instead.");
      if (!message) {
        requireReachable(task.projection);
        await connectionFor(db, task);
        return { task, action: "cancelTask" };
      }
      const checked = await checkMessage(db, actor, task, { kind: "ordinary", pauseId });
      await requireNoRefusedContent(db, task, message.parts);
      if (await isCanceling(db, taskId))
        throw new TaskbayError("task_canceling", "This task is being cancelled, so nothing is sent again.");
      if (opensTask && original.status === "uncertain" && task.remoteContextId)
        throw new TaskbayError(
          "task_held",
          "This follow-up may have arrived. If the agent has asked for approval since, it could take a second copy for a yes. Check again, or start a new task.",
        );
      return { task, action: "send", ...message, opensTask, ...checked };
    },
    async write(tx, { task }) {
      if (message) await releaseToResend(tx, actor, task);
      await resolve(tx, actor, task, original, "resent");
    },
  });
}

/** The command is read again under its task's lock, since a worker may have settled it meanwhile. */
async function lockUnresolved(
  tx: Tx,
  actor: Actor,
  commandId: string,
): Promise<{ task: TaskRow; command: TaskCommand }> {
  const task = await lockTask(tx, actor, (await readableCommand(tx, actor, commandId)).taskId);
  const command = await readableCommand(tx, actor, commandId);
  requireNeedsPerson(command);
  return { task, command };
}

async function resolve(
  tx: Tx,
  actor: Actor,
  task: Intent["task"],
  { id, action }: TaskCommand,
  resolution: "dismissed" | "resent",
): Promise<void> {
  await tx.em.nativeUpdate(TaskCommand, id, { resolution, updatedAt: tx.now });
  await touchTask(tx, task);
  await recordAuditEvent(tx, actor, {
    action: `command.${resolution}`,
    agentId: task.agentId,
    taskId: task.id,
    commandId: id,
    commandAction: action,
  });
}
