import { memberMay } from "@/lib/access";
import { recordAuditEvent } from "@/lib/audit";
import type { MemberActor } from "@/lib/platform/actor";
import { sql, transaction, type Tx } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { lockTask, raise, type TaskRow } from "@/lib/tasks";
import { auditIdsOfTask, changeAssignment, NOT_ESCALATED } from "./change-assignment";
import { assignmentOf, membersWho } from "./queries";
import type { AssignmentView } from "./schemas";

/** Takes a task that nobody present owns. Of two who do so at once, the task's lock lets one win. */
export function claimTask(actor: MemberActor, taskId: string): Promise<AssignmentView> {
  return transaction(async (tx) => {
    const task = await lockTask(tx, actor, taskId);
    const { owner, ownerAbsent } = await assignmentOf(tx, task.id);
    if (owner && owner.membershipId !== actor.membershipId && !ownerAbsent)
      throw new TaskbayError(
        "already_claimed",
        `${owner.name} owns this task. To take it over, assign it to yourself.`,
      );
    return changeOwner(tx, actor, task, actor.membershipId);
  });
}

/** Whoever owned it before. Assigning it to oneself claims it. */
export function assignTask(
  actor: MemberActor,
  taskId: string,
  membershipId: string,
): Promise<AssignmentView> {
  return transaction(async (tx) => changeOwner(tx, actor, await lockTask(tx, actor, taskId), membershipId));
}

export function releaseTask(actor: MemberActor, taskId: string): Promise<AssignmentView> {
  return transaction(async (tx) => changeOwner(tx, actor, await lockTask(tx, actor, taskId), null));
}

async function changeOwner(
  tx: Tx,
  actor: MemberActor,
  task: TaskRow,
  to: string | null,
): Promise<AssignmentView> {
  const mayOwn = sql`m.id::text = ${to} and ${memberMay("m", "operate", { task: "t", asOwner: true })}`;
  if (to !== null && (await membersWho(tx, task, mayOwn)).length === 0)
    throw new TaskbayError(
      "assignee_ineligible",
      "A task's owner must be a person who has access to work on it.",
    );

  const before = await assignmentOf(tx, task.id);
  const from = before.owner?.membershipId ?? null;
  const claims = to === actor.membershipId;
  if (to === from && (!claims || before.claimedAt)) return before;

  const kind = claims ? "claimed" : to ? "assigned" : "released";
  const changes = { assigneeMembershipId: to, claimedAt: claims ? tx.now : null, handedAt: tx.now };
  await changeAssignment(tx, actor, task, { ...changes, ...NOT_ESCALATED }, { kind });
  const membershipId = to ?? from ?? actor.membershipId;
  await recordAuditEvent(tx, actor, { action: `task.${kind}`, ...auditIdsOfTask(task), membershipId });
  if (to !== from) await raise(tx, actor, task, { kind: "task.assigned", from, to });
  return assignmentOf(tx, task.id);
}
