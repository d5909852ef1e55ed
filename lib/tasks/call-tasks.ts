import type { TaskState } from "@/lib/model/states";
import type { MemberActor } from "@/lib/platform/actor";
import type { Tx } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { Task } from "./entities";
import { readableTask, type TaskRow } from "./find-task";
import { appendLocal } from "./ledger/append";
import type { TaskRef } from "./ledger/entry";
import { PROJECTION_VERSION } from "./projection/projection";

/**
 * A tool call that people are to decide gets a task, so that it has grants, an owner and a place in the inbox like any
 * other. No agent reports on that task, and no command goes out for it. It ends when the caller can no longer collect
 * an approval, which a finished task's row then enforces. Whoever changes it holds its lock.
 */

export const CALL_ENDINGS = {
  handedOut: "TASK_STATE_COMPLETED",
  rejected: "TASK_STATE_REJECTED",
  /** Expired, withdrawn or lapsed. */
  dropped: "TASK_STATE_CANCELED",
  /** The store was restored, and its original may have handed the approval out. */
  unknown: "TASK_STATE_FAILED",
} satisfies Record<string, TaskState>;

export async function addCallTask(
  tx: Tx,
  caller: MemberActor,
  agentId: string,
  title: string,
): Promise<TaskRow> {
  const task = { id: newId(), organizationId: caller.organizationId };
  await tx.em.insert(Task, {
    ...task,
    agentId,
    tenant: "",
    startedByMembershipId: caller.membershipId,
    projectionVersion: PROJECTION_VERSION,
  });
  await appendLocal(tx, task, { kind: "call.asked", payload: { title } });
  return readableTask(tx, caller, task.id);
}

/** `title` names any edit, or lists would show values that were never allowed. */
export function markCallApproved(tx: Tx, task: TaskRef, title: string): Promise<void> {
  return appendLocal(tx, task, { kind: "call.approved", payload: { title } });
}

export function endCallTask(tx: Tx, task: TaskRef, ending: keyof typeof CALL_ENDINGS): Promise<void> {
  return appendLocal(tx, task, { kind: "call.ended", payload: { state: CALL_ENDINGS[ending] } });
}
