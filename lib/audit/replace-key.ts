import { systemActor } from "@/lib/platform/actor";
import { db, sql, transaction } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { chainState, preventsSigning, makeCheckpoint, storeCheckpoint } from "./checkpoints";
import { recordAuditEvent } from "./record-event";
import { dropLostSigningKey, publicKeyPem } from "./signing";
import { checkStoredChain } from "./verify-store";

export interface Takeover {
  slug: string;
  /** Why the new key signed nothing of this organization's. */
  refusal: string | null;
}

/**
 * For the command line only. Replaces a signing key that is lost, and has the new one take over each chain that
 * holds together. Run again, it keeps that key and takes over the chains that are left.
 */
export async function replaceSigningKey(): Promise<Takeover[]> {
  const dropped = await dropLostSigningKey();
  const publicKey = await publicKeyPem();
  const organizations = await db().query(sql<{ id: string; slug: string; signed: boolean }>`
    select id, slug, exists (select from audit_checkpoints where organization_id = o.id) as signed
    from organizations o order by id`);

  const takeovers: Takeover[] = [];
  for (const { id, slug, signed } of organizations) {
    const stranded = signed && !(await chainState(id)).checkpoint;
    if (dropped || stranded) takeovers.push({ slug, refusal: await takeOver(id, publicKey) });
  }
  if (takeovers.length > 0) return takeovers;
  throw new TaskbayError("invalid_request", "The signing key is not lost, so it stays as it is.");
}

async function takeOver(organizationId: string, publicKey: string): Promise<string | null> {
  await transaction((tx) =>
    recordAuditEvent(tx, systemActor(organizationId), { action: "audit.key_replaced", publicKey }),
  );
  try {
    const { position, hash } = (await checkStoredChain(organizationId)).head;
    await storeCheckpoint({ organizationId, position, hash, newKey: true });
    // Shows that ordinary signing works again, and takes its last refusal off the page.
    await makeCheckpoint(organizationId);
    return null;
  } catch (error) {
    if (preventsSigning(error)) return error.message;
    throw error;
  }
}
