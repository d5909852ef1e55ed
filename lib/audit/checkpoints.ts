import { db, sql } from "@/lib/platform/db";
import { hasCode, type TaskbayError } from "@/lib/platform/errors";
import { log } from "@/lib/platform/log";
import { runtime } from "@/lib/platform/runtime";
import type { Loop } from "@/lib/platform/worker";
import { ChainVerifier } from "./chain-verifier";
import { CheckpointJob } from "./entities";
import { chainEnd, readChain } from "./read-chain";
import type { ChainState, Checkpoint } from "./schemas";
import { findPublicKey, openStoredCheckpoint, sign, signingKey } from "./signing";

/** The reasons not to sign that only an operator can mend. */
export function preventsSigning(error: unknown): error is TaskbayError {
  return hasCode(error, "archive_damaged", "secret_unreadable");
}

/** Signs the chain as far as it has grown, if it verifies since the last checkpoint. Returns the latest. */
export async function makeCheckpoint(organizationId: string, signal?: AbortSignal): Promise<Checkpoint> {
  const note = (refusal: string | null): Promise<unknown> =>
    db().query(sql`
      update audit_checkpoint_jobs set refusal = ${refusal}
      where id = ${organizationId} and refusal is distinct from ${refusal}`);
  try {
    const checkpoint = await signWhatIsNew(organizationId, signal);
    await note(null);
    return checkpoint;
  } catch (error) {
    if (preventsSigning(error)) await note(error.message);
    throw error;
  }
}

async function signWhatIsNew(organizationId: string, signal?: AbortSignal): Promise<Checkpoint> {
  const { head, lastPosition, checkpoint } = await chainEnd(organizationId);
  // A new key in place of one that has gone would make every checkpoint so far look forged.
  const previous =
    checkpoint && (await openStoredCheckpoint(organizationId, checkpoint, await findPublicKey()));
  const verifier = new ChainVerifier(previous ?? undefined);
  for await (const events of readChain(organizationId, { after: previous?.position, upTo: lastPosition })) {
    signal?.throwIfAborted();
    for (const event of events) verifier.step(event);
  }
  verifier.finish(head);
  if (previous?.position === head.position) return previous;
  return storeCheckpoint({ organizationId, position: head.position, hash: head.hash });
}

/** Only for a link that the caller has just verified. */
export async function storeCheckpoint(link: Omit<Checkpoint, "signedAt" | "signature">): Promise<Checkpoint> {
  const { organizationId, position } = link;
  const statement = { ...link, signedAt: new Date().toISOString() };
  const signature = await sign("taskbay-checkpoint", statement, await signingKey());
  // Whoever signed this position meanwhile signed the same hash.
  await db().query(sql`
    insert into audit_checkpoints (organization_id, position, signature)
    values (${organizationId}, ${position}, ${signature}) on conflict do nothing`);
  return { ...statement, signature };
}

export async function chainState(organizationId: string): Promise<ChainState> {
  const { head, checkpoint } = await chainEnd(organizationId);
  const job = await db().em.findOne(CheckpointJob, organizationId);
  const state = { facts: head.position, checkpoint: null, problem: job?.refusal ?? null };
  if (!checkpoint) return state;
  try {
    return {
      ...state,
      checkpoint: await openStoredCheckpoint(organizationId, checkpoint, await findPublicKey()),
    };
  } catch (error) {
    if (!preventsSigning(error)) throw error;
    return { ...state, problem: error.message };
  }
}

/** A job stays due while its chain is idle, and is only passed over: that takes no write, and no waking. */
export const checkpointLoop: Loop<{ id: string }> = {
  queue: { table: "audit_checkpoint_jobs" },
  eligible: sql`(select position from audit_chains where id = job.id)
    is distinct from (select max(position) from audit_checkpoints where organization_id = job.id)`,
  async run({ id }, { signal }) {
    await makeCheckpoint(id, signal).catch((error: unknown) => {
      if (!preventsSigning(error)) throw error;
      log.error({ organizationId: id, reason: error.message }, "refused to sign the audit trail");
    });
    return { againInMs: runtime().config.auditCheckpointMs, progressed: true };
  },
};
