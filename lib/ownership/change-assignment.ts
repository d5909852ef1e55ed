import type { Actor } from "@/lib/platform/actor";
import type { Tx } from "@/lib/platform/db";
import { markChanged } from "@/lib/platform/freshness";
import { newId } from "@/lib/platform/ids";
import type { TaskRow } from "@/lib/tasks";
import { TaskAssignment, TaskAssignmentEvent } from "./entities";

export type AssignmentChanges = Partial<Omit<TaskAssignment, "id" | "organizationId" | "taskId">>;

type Event = Pick<TaskAssignmentEvent, "kind"> & Partial<TaskAssignmentEvent>;

/** The one way to change an assignment: with its line of history. The caller holds the task's lock. Returns that line's ID. */
export async function changeAssignment(
  tx: Tx,
  actor: Actor,
  { id: taskId, organizationId }: TaskRow,
  changes: AssignmentChanges,
  event: Event,
): Promise<string> {
  if (!(await tx.em.nativeUpdate(TaskAssignment, { taskId }, changes)))
    await tx.em.insert(TaskAssignment, { id: newId(), organizationId, taskId, ...changes });
  const { assigneeMembershipId, dueAt } = await tx.em.findOneOrFail(TaskAssignment, { taskId });
  const id = newId();
  await tx.em.insert(TaskAssignmentEvent, {
    id,
    organizationId,
    taskId,
    actorMembershipId: actor.type === "user" ? actor.membershipId : null,
    assigneeMembershipId,
    dueAt,
    ...event,
  });
  markChanged(tx, organizationId);
  return id;
}

/** What an audit event about the task names. */
export function auditIdsOfTask({ id, agentId }: TaskRow): Record<"agentId" | "taskId", string> {
  return { agentId, taskId: id };
}

/** For when a person changes the owner or the due time, which ends an escalation. */
export const NOT_ESCALATED: AssignmentChanges = { escalationLevel: 0, escalatedAt: null };
