import { setResultOwed } from "@/lib/calls";
import { logFailure, retryDuringOutage } from "@/lib/platform/outage";
import { finishBeforeStopping, stopping } from "@/lib/platform/stopping";
import { onCancel } from "../cancellations";
import type { ClientRequest } from "../client";

/** A cancellation can cross the result on its way, and the client then throws the result away. */
const LATE_CANCEL_MS = 5000;

/** For a write that follows the answer, so that nobody waits for it. */
export function recordLater(write: () => Promise<void>, after: Promise<unknown>): Promise<void> {
  return finishBeforeStopping(after.then(() => retryDuringOutage(write, stopping))).catch((error: unknown) =>
    logFailure(error, "could not record what became of a call"),
  );
}

/** Once this request's answer has reached its client, the call's result is no longer owed. */
export function recordDelivery({ client, id, delivered }: ClientRequest, callId: string): Promise<void> {
  const recorded = recordLater(
    async () => void ((await delivered) && (await setResultOwed(callId, false))),
    delivered,
  );
  const stopListening = onCancel(
    client,
    id,
    () => void recordLater(() => setResultOwed(callId, true), recorded),
  );
  void delivered.then((wasDelivered) => setTimeout(stopListening, wasDelivered ? LATE_CANCEL_MS : 0).unref());
  return recorded;
}
