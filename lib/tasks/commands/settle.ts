import { recordAuditEvent } from "@/lib/audit";
import { type AgentEvent, hasMessage } from "@/lib/model/events";
import { systemActor } from "@/lib/platform/actor";
import { db, transaction, type Tx } from "@/lib/platform/db";
import { storableText } from "@/lib/platform/json";
import { enqueue, wakeGroup } from "@/lib/platform/outbox";
import { lockTask } from "../find-task";
import { appendLocal } from "../ledger/append";
import type { TaskRef } from "../ledger/entry";
import { raise } from "../news";
import { TaskCommand } from "./entities";
import { CANCEL, VERIFY } from "./topics";

type OwnedTask = TaskRef & { agentId: string };

export type Settlement =
  { status: "succeeded"; remoteTaskId: string | null } | { status: "failed" | "uncertain"; reason: string };

/** Gives a command its outcome. The caller holds the task's lock. */
export async function settle(
  tx: Tx,
  task: OwnedTask,
  command: TaskCommand,
  settlement: Settlement,
): Promise<void> {
  const { id: commandId, messageId, pauseId = null } = command;
  const { status } = settlement;
  const reason = status === "succeeded" ? undefined : storableText(settlement.reason);
  await tx.em.nativeUpdate(TaskCommand, commandId, {
    status,
    lastError: reason ?? null,
    resultJson: status === "succeeded" ? { remoteTaskId: settlement.remoteTaskId } : null,
    updatedAt: tx.now,
  });
  const payload = { messageId, pauseId, reason, approvalId: command.approvalId ?? undefined };
  await appendLocal(tx, task, { kind: `delivery.${status}`, payload }, commandId);
  await recordAuditEvent(tx, systemActor(task.organizationId), {
    action: `command.${status}`,
    agentId: task.agentId,
    taskId: task.id,
    commandId,
    commandAction: command.action,
  });
  if (status !== "succeeded") await raise(tx, null, task, { kind: `command.${status}`, commandId });
  if (status === "uncertain") await lookForCommand(tx, command);
  if (status === "uncertain" && pauseId) await failOtherAnswers(tx, task, pauseId);
  if (command.opensTask) await wakeGroup(tx, { topic: CANCEL, aggregateId: task.id });
}

/** They were written before anyone knew that the question may have its answer, and a second could pay twice. */
async function failOtherAnswers(tx: Tx, task: OwnedTask, pauseId: string): Promise<void> {
  const reason = "An earlier answer to this question may have arrived.";
  for (const command of await tx.em.find(TaskCommand, { taskId: task.id, status: "pending", pauseId }))
    await settle(tx, task, command, { status: "failed", reason });
}

export function lookForCommand(tx: Tx, { id, organizationId }: TaskCommand): Promise<void> {
  return enqueue(tx, { organizationId, topic: VERIFY, aggregateType: "command", aggregateId: id });
}

export async function withdrawPending(
  tx: Tx,
  task: OwnedTask,
  actions: TaskCommand["action"][],
): Promise<void> {
  const pending = await tx.em.find(
    TaskCommand,
    { taskId: task.id, status: "pending", action: { $in: actions } },
    { orderBy: { sequence: "asc" } },
  );
  for (const command of pending) {
    await settle(tx, task, command, { status: "failed", reason: "Withdrawn before it was sent." });
    await tx.em.nativeUpdate(TaskCommand, command.id, { resolution: "withdrawn" });
  }
}

/** Whether a snapshot proves that the agent got the command. */
export function confirms(event: AgentEvent, { action, messageId }: TaskCommand): boolean {
  return action === "send"
    ? hasMessage(event, messageId)
    : event.kind === "task" && event.status.state === "TASK_STATE_CANCELED";
}

/** Any snapshot can end an uncertainty, however late. */
export async function settleConfirmed(task: OwnedTask, event: AgentEvent): Promise<void> {
  const uncertain = { taskId: task.id, status: "uncertain" } as const;
  if (!(await db().em.find(TaskCommand, uncertain)).some((command) => confirms(event, command))) return;
  await transaction(async (tx) => {
    await lockTask(tx, systemActor(task.organizationId), task.id);
    for (const command of await tx.em.find(TaskCommand, uncertain)) {
      if (confirms(event, command))
        await settle(tx, task, command, { status: "succeeded", remoteTaskId: event.taskId });
    }
  });
}
