import type { Actor } from "@/lib/platform/actor";
import { lockKey, type Tx } from "@/lib/platform/db";
import { requireSameRequest } from "@/lib/platform/idempotency";
import { digestOf, newId, sha256 } from "@/lib/platform/ids";
import { encryptSecret, decryptSecret } from "@/lib/platform/vault";
import { KeptAnswer } from "./entities";
import { daysAfter } from "./rules";

/** A request that may be the repeat of one whose answer was lost. */
export interface IdempotentRequest {
  idempotencyKey: string | undefined;
  /** What is asked for, beginning with the kind of record. */
  request: [kind: string, ...content: unknown[]];
}

interface Kept<Answer> {
  payloadDigest: string;
  answer: Answer;
}

const KEPT_DAYS = 1;

/**
 * Runs `create`, or gives its first answer again to a member who repeats the request. The answer commits with what
 * it describes. It must be JSON, and is encrypted because it can hold a secret that is otherwise only stored as a hash.
 */
export async function createOnce<Answer>(
  tx: Tx,
  actor: Actor,
  repeatable: IdempotentRequest,
  create: () => Promise<Answer>,
): Promise<Answer> {
  if (!repeatable.idempotencyKey || actor.type !== "user") return create();
  const { organizationId, membershipId } = actor;
  const which = { membershipId, keyDigest: sha256(repeatable.idempotencyKey) };
  const binding = { purpose: "kept_answer", ...which };
  const payloadDigest = digestOf(repeatable.request);

  await lockKey(tx, "kept answer", membershipId, which.keyDigest);
  await tx.em.nativeDelete(KeptAnswer, { ...which, expiresAt: { $lt: tx.now } });
  const row = await tx.em.findOne(KeptAnswer, which);
  if (row) {
    const kept = await decryptSecret<Kept<Answer>>(row.ciphertext, binding);
    requireSameRequest(kept, { payloadDigest });
    return kept.answer;
  }

  const answer = await create();
  await tx.em.insert(KeptAnswer, {
    id: newId(),
    organizationId,
    ...which,
    ...(await encryptSecret({ payloadDigest, answer } satisfies Kept<Answer>, binding)),
    expiresAt: daysAfter(tx.now, KEPT_DAYS),
  });
  return answer;
}
