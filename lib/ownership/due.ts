import { recordAuditEvent } from "@/lib/audit";
import { type MemberActor, systemActor } from "@/lib/platform/actor";
import { transaction } from "@/lib/platform/db";
import { markChanged } from "@/lib/platform/freshness";
import type { JobResult } from "@/lib/platform/leases";
import { markProcessed, type Handler, enqueueUngrouped } from "@/lib/platform/outbox";
import { readMoment } from "@/lib/platform/typed-time";
import { lockTask, raise, requireOpen } from "@/lib/tasks";
import { auditIdsOfTask, changeAssignment, NOT_ESCALATED } from "./change-assignment";
import { TaskAssignmentEvent } from "./entities";
import { wakePolicies } from "./escalation/policies";
import { assignmentOf } from "./queries";
import type { AssignmentView, DueInput } from "./schemas";

export const FALL_DUE = "task.fall_due";

/** A day with no time is due at its end. */
export function setDue(actor: MemberActor, taskId: string, input: DueInput): Promise<AssignmentView> {
  return transaction(async (tx) => {
    const task = await lockTask(tx, actor, taskId);
    const dueAt = input.dueAt === null ? null : readMoment(input.dueAt, input.timeZone, tx.now, "end");
    const before = await assignmentOf(tx, task.id);
    if (before.dueAt === (dueAt?.toISOString() ?? null)) return before;
    if (dueAt) requireOpen(task.projection);

    const { organizationId } = task;
    const about = auditIdsOfTask(task);
    const kind = dueAt ? "due_set" : "due_cleared";
    const eventId = await changeAssignment(tx, actor, task, { dueAt, ...NOT_ESCALATED }, { kind });
    if (dueAt) {
      await recordAuditEvent(tx, actor, { action: "task.due_set", ...about, dueAt: dueAt.toISOString() });
      await enqueueUngrouped(tx, {
        organizationId,
        topic: FALL_DUE,
        aggregateType: "timer",
        subjectId: eventId,
        notBefore: dueAt,
      });
      await wakePolicies(tx, organizationId);
    } else await recordAuditEvent(tx, actor, { action: "task.due_cleared", ...about });
    return assignmentOf(tx, task.id);
  });
}

/** Each setting of a due time has its own timer, which does nothing once another has replaced it. */
export const fallDue: Handler = ({ organizationId, subjectId }, job) =>
  transaction(async (tx): Promise<JobResult> => {
    const { taskId, sequence } = await tx.em.findOneOrFail(TaskAssignmentEvent, subjectId);
    const task = await lockTask(tx, systemActor(organizationId), taskId);
    await markProcessed(tx, job);
    const since = { taskId, sequence: { $gt: sequence } };
    if (
      task.terminalAt ||
      (await tx.em.count(TaskAssignmentEvent, { ...since, kind: ["due_set", "due_cleared"] }))
    )
      return "done";
    await raise(tx, null, task, { kind: "task.overdue" });
    markChanged(tx, organizationId);
    return "done";
  });
