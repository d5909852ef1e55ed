import { dropCall } from "@/lib/approvals";
import { recordAuditEvent } from "@/lib/audit";
import { systemActor } from "@/lib/platform/actor";
import { transaction } from "@/lib/platform/db";
import { assertHeld, type JobResult } from "@/lib/platform/leases";
import type { Handler } from "@/lib/platform/outbox";
import { auditIdsOf, type CallRow, KEYLESS_DECISION_MS, lockCall } from "./find-call";
import { GONE_MS } from "./rules";

export const LAPSE = "call.lapse";

/** When the call ends if nothing else happens. Null when its request's expiry sees to that. */
function lapsesAt({ verdict, collectBy, keyDigest, waitingUntil, createdAt }: CallRow): number | null {
  if (verdict === "approved" || verdict === "lapsed") return collectBy?.getTime() ?? null;
  return verdict === "waiting" && !keyDigest ? (waitingUntil ?? createdAt).getTime() + GONE_MS : null;
}

/** Ends a call whose caller has gone, or whose token has ended. It looks often enough that an approval need not wake it. */
const lapse: Handler = ({ organizationId, aggregateId: taskId, subjectId: id }, job) =>
  transaction(async (tx): Promise<JobResult> => {
    const system = systemActor(organizationId);
    const { call, task } = await lockCall(tx, system, { id, taskId });
    await assertHeld(tx, job.lease);
    if (!task || task.terminalAt) return "done";
    const left = Math.min(lapsesAt(call) ?? Infinity, call.tokenEndsAt.getTime()) - tx.now.getTime();
    if (left > 0) return { againInMs: Math.min(left, KEYLESS_DECISION_MS), progressed: true };
    await recordAuditEvent(tx, system, { action: "call.lapsed", ...auditIdsOf(call), taskId });
    await dropCall(tx, system, task);
    return "done";
  });

export const callHandlers: Record<string, Handler> = { [LAPSE]: lapse };
