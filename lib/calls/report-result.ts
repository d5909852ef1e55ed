import { requireCaller } from "@/lib/access";
import { confirmCallRan } from "@/lib/approvals";
import type { Actor } from "@/lib/platform/actor";
import { transaction } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { LIMITS } from "@/lib/platform/limits";
import { tooLarge } from "@/lib/platform/read-text";
import { Call } from "./entities";
import { lockCall, readableCall } from "./find-call";
import type { CallView, ResultInput } from "./schemas";
import { toCallView } from "./views";

/** The first result stands, and repeating it is harmless. */
export async function reportResult(
  actor: Actor,
  id: string,
  { ok, output = null }: ResultInput,
): Promise<CallView> {
  const caller = requireCaller(actor);
  const text = JSON.stringify(output);
  if (Buffer.byteLength(text) > LIMITS.callOutputBytes) throw tooLarge(LIMITS.callOutputBytes);
  return transaction(async (tx) => {
    const { call } = await lockCall(tx, caller, await readableCall(tx, caller, id));
    if (call.relayed)
      throw new TaskbayError("forbidden", "The gateway runs this call, and records its result itself.");
    if (call.verdict !== "allowed" && call.verdict !== "unknown")
      throw new TaskbayError("call_not_allowed", "This call has not been allowed, so it can have no result.");
    const kept = { ok, output: call.redactedAt ? null : text };
    if (call.reportedAt) {
      if (await tx.em.count(Call, { id, ...kept })) return toCallView(call);
      throw new TaskbayError("result_reported", "This call already has another result.");
    }
    await tx.em.nativeUpdate(Call, id, { ...kept, reportedAt: tx.now });
    const { approvalId, taskId } = call;
    if (approvalId && taskId) await confirmCallRan(tx, { ...call, id: approvalId, taskId }, { failed: !ok });
    return toCallView({ ...call, ok, reportedAt: tx.now });
  });
}
