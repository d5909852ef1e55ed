import type { KeyObject } from "node:crypto";
import { db, only, sql } from "@/lib/platform/db";
import { hasCode, type TaskbayError } from "@/lib/platform/errors";
import type { ChainLink } from "./chain";
import { brokenAt, ChainVerifier } from "./chain-verifier";
import { chainEnd, readChain, type StoredCheckpoint } from "./read-chain";
import type { Checkpoint } from "./schemas";
import { unverifiedLinkOf, findPublicKey, openGivenCheckpoint, openStoredCheckpoint } from "./signing";

/** What the person who verifies has kept outside the database. */
export interface KeptKeyAndCheckpoint {
  /** Without it, only the key that the vault opens is trusted. */
  key?: KeyObject;
  /** The signature of an earlier checkpoint. */
  checkpoint?: string;
  /** The key that signed that checkpoint, if it has been replaced since. It is trusted for nothing else. */
  checkpointKey?: KeyObject;
}

export interface Verified {
  facts: number;
  /** How many of them, from the first, a checkpoint covers. */
  signed: number;
  /** Where the key took over from a lost one. The events up to there are vouched for only as they stood then. */
  takeover?: Checkpoint;
}

/** Checks the whole chain as it stands at the start, and writes nothing. It throws at the first thing wrong. */
export async function verifyStore(
  organizationId: string,
  evidence: KeptKeyAndCheckpoint = {},
): Promise<Verified> {
  const { head, signed, takeover, doubt } = await checkStoredChain(organizationId, evidence);
  if (doubt) throw doubt;
  return { facts: head.position, signed, takeover };
}

interface StoreCheck extends Omit<Verified, "facts"> {
  head: ChainLink;
  /** About the first checkpoint that the key did not sign, unless the key took over after it. */
  doubt?: TaskbayError;
}

/** Only a signature ends a doubt. The event that a key was replaced does not: the database's owner could add one. */
export async function checkStoredChain(
  organizationId: string,
  evidence: KeptKeyAndCheckpoint = {},
): Promise<StoreCheck> {
  const { head, lastPosition, checkpoint: latest } = await chainEnd(organizationId);
  // After the chain's end, or a first checkpoint could come between the two and seem to have no key.
  const key = evidence.key ?? (await findPublicKey());
  const verifier = new ChainVerifier();
  const { checkpoint: kept, checkpointKey = key } = evidence;
  if (kept)
    verifier.expect(
      await openGivenCheckpoint("The checkpoint in the file", organizationId, kept, checkpointKey),
    );

  let found: Pick<StoreCheck, "takeover" | "doubt"> = {};
  async function expectStored(stored: StoredCheckpoint): Promise<void> {
    try {
      const checkpoint = await openStoredCheckpoint(organizationId, stored, key);
      if (checkpoint.newKey) found = { takeover: checkpoint };
      verifier.expect(checkpoint);
    } catch (error) {
      const claim = unverifiedLinkOf(organizationId, stored);
      if (!claim || !hasCode(error, "archive_damaged")) throw error;
      found.doubt ??= error;
      verifier.expect(claim);
    }
  }

  for await (const events of readChain(organizationId, { upTo: lastPosition })) {
    const upTo = Math.min(verifier.last.position + events.length, latest?.position ?? 0);
    const rows = await db().query(sql<StoredCheckpoint>`
      select position, signature from audit_checkpoints
      where organization_id = ${organizationId} and position > ${verifier.last.position} and position <= ${upTo}`);
    const stored = new Map(rows.map((row) => [row.position, row]));
    for (const event of events) {
      const checkpoint = stored.get(event.position);
      if (checkpoint) await expectStored(checkpoint);
      verifier.step(event);
    }
  }
  if (latest && latest.position > verifier.last.position) await expectStored(latest);
  verifier.finish(head);

  // An event with no position is in no range of positions, yet the page would show it.
  const { strays } = only(
    await db().query(sql<{ strays: number }>`
      select (select count(*) from security_audit_events where organization_id = ${organizationId}) - position as strays
      from audit_chains where id = ${organizationId}`),
  );
  if (strays > 0) throw brokenAt(head.position + 1, "an event was inserted outside the chain");
  return { head, signed: verifier.signed, ...found };
}
