import { RECEIPT_LIFETIME_MS } from "@/lib/audit";
import { TaskbayError } from "@/lib/platform/errors";
import { runtime } from "@/lib/platform/runtime";
import { type CallRow, KEYLESS_DECISION_MS } from "./find-call";
import type { Ask } from "./read-ask";

/** A request with no key is withdrawn once its caller has been gone for this long. */
export const GONE_MS = 60 * 60_000;

/** Short, because a client's retry waits this long to hear that the process which ran its call has died. */
export const runLeaseMs = (): number => Math.min(runtime().config.leaseMs, 15_000);

/** A caller that is between two polls still waits. */
const BETWEEN_POLLS_MS = 5000;

export const isWithin = (ms: number, time: Date | null, now: Date): boolean =>
  !!time && now.getTime() - time.getTime() < ms;

export const isOpen = ({ verdict }: CallRow): boolean => verdict === "waiting" || verdict === "approved";

const isTurnedDown = ({ verdict }: CallRow): boolean =>
  verdict === "rejected" || verdict === "changes_requested";

export const callerWaits = (call: CallRow): boolean =>
  isOpen(call) && isWithin(BETWEEN_POLLS_MS, call.waitingUntil, call.now);

/**
 * Whether asking the same again with no key means this call. A no answers every retry for a while, and so does a
 * result that has not reached the client. Any other ending is told once, to a caller that was still asking, and the
 * next ask is a new call.
 */
export function answersKeylessRetry(call: CallRow): boolean {
  if (isOpen(call)) return true;
  if (call.resultOwed) return isWithin(KEYLESS_DECISION_MS, call.runningUntil, call.now);
  if (isTurnedDown(call)) return isWithin(KEYLESS_DECISION_MS, call.decidedAt, call.now);
  return !call.answeredAt && isWithin(KEYLESS_DECISION_MS, call.waitingUntil, call.now);
}

/** Whether this is the very attempt that was allowed, asking again because its answer was lost. */
export function lostItsAnswer(call: CallRow, { attemptDigest }: Pick<Ask, "attemptDigest">): boolean {
  if (call.verdict !== "allowed" || call.reportedAt || call.redactedAt) return false;
  return (
    !!attemptDigest &&
    attemptDigest === call.answeredAttemptDigest &&
    isWithin(RECEIPT_LIFETIME_MS, call.answeredAt, call.now)
  );
}

/** For a call that was found by the ask's key or Idempotency-Key. */
export function requireSameCall(call: CallRow, ask: Ask): void {
  if (call.keyDigest !== ask.keyDigest || (!call.keyDigest && call.fingerprint !== ask.fingerprint))
    throw new TaskbayError(
      "idempotency_conflict",
      "This Idempotency-Key was used for another call. Use a new one.",
    );
  if (call.fingerprint !== ask.fingerprint)
    throw new TaskbayError(
      "key_reused",
      "This key was used for a call with another tool, other arguments or another location. Give each call its own key.",
    );
}
