import { type Caller, requireCaller } from "@/lib/access";
import { dropCall } from "@/lib/approvals";
import { recordAuditEvent } from "@/lib/audit";
import { type Actor, systemActor } from "@/lib/platform/actor";
import { transaction } from "@/lib/platform/db";
import { Call } from "./entities";
import { auditIdsOf, lockCall, readableCall } from "./find-call";
import { isOpen } from "./rules";
import type { CallView } from "./schemas";
import { toCallView } from "./views";

/** The caller no longer wants to run it. */
export async function withdrawCall(actor: Actor, id: string): Promise<CallView> {
  return endOpenCall(requireCaller(actor), id, { toolChanged: false });
}

/** Its reviewers were shown a tool that is no longer this one, so their approval must not count. */
export function voidCall(caller: Caller, id: string): Promise<CallView> {
  return endOpenCall(caller, id, { toolChanged: true });
}

/** A call that is over stays as it is. */
function endOpenCall(
  caller: Caller,
  id: string,
  { toolChanged }: { toolChanged: boolean },
): Promise<CallView> {
  return transaction(async (tx) => {
    const { call, task } = await lockCall(tx, caller, await readableCall(tx, caller, id));
    if (!task || !isOpen(call)) return toCallView(call);
    const actor = toolChanged ? systemActor(caller.organizationId) : caller;
    const action = toolChanged ? "call.voided" : "call.withdrawn";
    await recordAuditEvent(tx, actor, { action, ...auditIdsOf(call), taskId: task.id });
    await dropCall(tx, actor, task);
    await tx.em.nativeUpdate(Call, id, { answeredAt: tx.now, toolChanged });
    return toCallView(await readableCall(tx, caller, id));
  });
}
