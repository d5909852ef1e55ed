import { memberMay } from "@/lib/access";
import { recordAuditEvent } from "@/lib/audit";
import { systemActor } from "@/lib/platform/actor";
import { type Db, type Row, snapshot, sql, type Sql, tryTransaction, type Tx } from "@/lib/platform/db";
import { isLockTimeout } from "@/lib/platform/outage";
import type { Loop } from "@/lib/platform/worker";
import { lockTask, mayNeedSomeone, raise, type TaskRow } from "@/lib/tasks";
import { isAway } from "../absence";
import { auditIdsOfTask, changeAssignment } from "../change-assignment";
import type { EscalationPolicy } from "../entities";
import { assignmentOf, membersWho } from "../queries";
import { isTargetOf, ESCALATION_QUEUE, selectPolicies } from "./policies";
import type { EscalationCause, EscalationPolicyView } from "./schemas";
import { overdue, unclaimed, type EscalationTrigger } from "./triggers";

const BATCH = 100;
/** A claim stops counting when its owner goes away or loses access, and nothing wakes a policy for that. */
const LONGEST_SLEEP_MS = 60_000;

type PolicyRow = Row<EscalationPolicy>;

interface NextStep {
  taskId: string;
  subject: string;
  /** How many steps have fired. */
  fired: number;
  inMs: number;
}

/**
 * A policy's job keeps no timers: each time, it works out from stored state which steps are due. So a restart,
 * a second worker or a changed policy needs nothing special. Only lib/approvals knows what is undecided or needed.
 */
export function escalationLoop(
  undecided: () => EscalationTrigger,
  needsOf: (task: string) => Sql,
): Loop<PolicyRow> {
  const triggers = { unclaimed: () => unclaimed(needsOf), undecided, overdue };
  return {
    queue: ESCALATION_QUEUE,
    async run(policy, { signal }) {
      const trigger = triggers[policy.cause]();
      const upcoming = await snapshot((db) => nextSteps(db, policy, trigger, sql`true`));
      for (const { taskId, inMs } of upcoming)
        if (inMs <= 0 && !signal.aborted) await escalate(policy, trigger, taskId).catch(skipIfLocked);
      // What begins to wait from now on is due no sooner than the first step. A new due time wakes the job.
      const firstMs = policy.cause === "overdue" ? Infinity : (policy.stepsJson[0]?.afterSeconds ?? 0) * 1000;
      const soonestMs = upcoming[0]?.inMs ?? Infinity;
      return { againInMs: Math.max(0, Math.min(soonestMs, firstMs, LONGEST_SLEEP_MS)), progressed: true };
    },
  };
}

/** The task is still due at the next run, and the others must not wait for it. */
function skipIfLocked(error: unknown): void {
  if (!isLockTimeout(error)) throw error;
}

const delayOf = (step: Sql): Sql => sql`(p.steps_json->(${step})->>'afterSeconds')::int`;

/** The soonest first. After a step that fired late, its people still get their whole time before the next. */
function nextSteps(
  db: Db,
  { id, cause }: PolicyRow,
  trigger: EscalationTrigger,
  which: Sql,
): Promise<NextStep[]> {
  return db.query(sql`
    select t.id as task_id, clock.subject, done.fired, 1000 * greatest(
        extract(epoch from clock.since - now()) + ${delayOf(sql`done.fired`)},
        extract(epoch from done.at - now()) + ${delayOf(sql`done.fired`)} - ${delayOf(sql`done.fired - 1`)}
      )::float8 as in_ms
    from escalation_policies p join tasks t on t.organization_id = p.organization_id,
      lateral (${trigger.clock}) clock,
      lateral (
        select coalesce(max(step), 0) as fired, max(created_at) as at from task_assignment_events e
        where e.task_id = t.id and e.cause = p.cause and e.subject = clock.subject) done
    where p.id = ${id} and p.cause = ${cause} and ${which} and ${mayNeedSomeone("t")}
      and done.fired < jsonb_array_length(p.steps_json)
      and coalesce(t.agent_id = p.agent_id,
        not exists (select from escalation_policies own where own.agent_id = t.agent_id and own.cause = p.cause))
    order by in_ms limit ${BATCH}`);
}

/** Fires the task's next step if it is still due. A step that reaches nobody passes to the one after it at once. */
function escalate(row: PolicyRow, trigger: EscalationTrigger, taskId: string): Promise<void> {
  return tryTransaction(async (tx) => {
    const task = await lockTask(tx, systemActor(row.organizationId), taskId);
    const [next] = await nextSteps(tx, row, trigger, sql`t.id = ${taskId}`);
    const [policy] = await tx.query(selectPolicies(row.organizationId, sql`p.id = ${row.id}`));
    if (!next || next.inMs > 0 || !policy) return;

    const { cause, steps } = policy;
    let reached: string[] = [];
    for (const [at, step] of [...steps.entries()].slice(next.fired)) {
      const able = sql`${isTargetOf(sql`${step.targetId}`)} and ${trigger.canAct(step)} and not ${isAway("m")}`;
      reached = await membersWho(tx, task, able);
      await recordStep(tx, task, trigger, { cause, subject: next.subject, step: at + 1 }, step, reached);
      if (reached.length > 0) break;
    }
    const administrators = sql`m.role = 'admin' and ${memberMay("m", "read", { task: "t" })}`;
    if (reached.length > 0) await trigger.afterReaching?.(tx, task, next.subject, reached);
    // The last resort, so that a policy whose people have all gone does not fail in silence.
    else reached = await membersWho(tx, task, administrators);
    const about = cause === "undecided" && { approvalId: next.subject };
    await raise(tx, null, task, { kind: "task.escalated", cause, membershipIds: reached, ...about });
  });
}

async function recordStep(
  tx: Tx,
  task: TaskRow,
  { makesOwner }: EscalationTrigger,
  key: { cause: EscalationCause; subject: string; step: number },
  { targetType, targetId, targetName }: EscalationPolicyView["steps"][number],
  reached: string[],
): Promise<void> {
  const system = systemActor(task.organizationId);
  const { cause, step } = key;
  const before = await assignmentOf(tx, task.id);
  const from = before.owner?.membershipId ?? null;
  const passes = makesOwner(before) && targetType === "membership" && reached.length > 0 && from !== targetId;
  const newOwner = passes && { assigneeMembershipId: targetId, claimedAt: null };
  const changes = { escalationLevel: step, escalatedAt: tx.now, ...newOwner };
  await changeAssignment(tx, system, task, changes, {
    kind: "escalated",
    ...key,
    targetName: targetName ?? "someone who has been removed",
    reachedJson: reached,
  });
  const details = { cause, step, subjectId: targetId, reached };
  await recordAuditEvent(tx, system, { action: "task.escalated", ...auditIdsOfTask(task), ...details });
  if (passes && from) await raise(tx, null, task, { kind: "task.assigned", from, to: null });
}
