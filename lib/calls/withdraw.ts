import { requireCaller } from "@/lib/access";
import { dropCall } from "@/lib/approvals";
import { recordAuditEvent } from "@/lib/audit";
import type { Actor } from "@/lib/platform/actor";
import { transaction } from "@/lib/platform/db";
import { Call } from "./entities";
import { auditIdsOf, lockCall, readableCall } from "./find-call";
import { isOpen } from "./rules";
import type { CallView } from "./schemas";
import { toCallView } from "./views";

/** The caller no longer wants to run it. A call that is over stays as it is. */
export async function withdrawCall(actor: Actor, id: string): Promise<CallView> {
  const caller = requireCaller(actor);
  return transaction(async (tx) => {
    const { call, task } = await lockCall(tx, caller, await readableCall(tx, caller, id));
    if (!task || !isOpen(call)) return toCallView(call);
    await recordAuditEvent(tx, caller, { action: "call.withdrawn", ...auditIdsOf(call), taskId: task.id });
    await dropCall(tx, caller, task);
    await tx.em.nativeUpdate(Call, id, { answeredAt: tx.now });
    return toCallView(await readableCall(tx, caller, id));
  });
}
