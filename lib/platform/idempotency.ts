import { TaskbayError } from "./errors";

/** What a request asked for, and who asked. */
interface RequestFingerprint {
  payloadDigest?: string | null;
  membershipId?: string | null;
}

/** Call it when an idempotency key has been seen before. Only the same member asking the same is a retry. */
export function requireSameRequest(earlier: RequestFingerprint, now: RequestFingerprint): void {
  if (earlier.payloadDigest === now.payloadDigest && earlier.membershipId === now.membershipId) return;
  throw new TaskbayError(
    "idempotency_conflict",
    "This Idempotency-Key was used for another request. Use a new key.",
  );
}
