import { recordAuditEvent } from "@/lib/audit";
import type { Actor } from "@/lib/platform/actor";
import type { Tx } from "@/lib/platform/db";
import { markChanged } from "@/lib/platform/freshness";
import { digestOf } from "@/lib/platform/ids";
import type { PublicKey } from "@/lib/protocols/a2a/public-keys";
import { checkSignature, type SignatureStatus } from "@/lib/protocols/a2a/signature";
import type { AgentRow } from "./agent-row";
import { Agent, CardSnapshot } from "./entities";
import { latestSnapshot, snapshotInUse } from "./queries";

/** Judges the stored cards again in the same transaction, so a key stops counting even if the agent is down. */
export async function savePins(tx: Tx, actor: Actor, agent: AgentRow, keys: PublicKey[]): Promise<void> {
  if (digestOf(keys) === digestOf(agent.pinnedKeysJson)) return;
  await tx.em.nativeUpdate(Agent, agent.id, { pinnedKeysJson: keys });
  for (const snapshot of [await snapshotInUse(tx, agent), await latestSnapshot(tx, agent.id)]) {
    if (snapshot)
      await tx.em.nativeUpdate(CardSnapshot, snapshot.id, {
        signatureStatus: await signatureStatusOf(snapshot, keys),
      });
  }
  const thumbprints = keys.map(({ thumbprint }) => thumbprint);
  await recordAuditEvent(tx, actor, { action: "agent.keys_pinned", agentId: agent.id, thumbprints });
  markChanged(tx, agent.organizationId);
}

async function signatureStatusOf(snapshot: CardSnapshot, keys: PublicKey[]): Promise<SignatureStatus> {
  const { rawCardJson, rawExtendedCardJson, resolvedCardUrl } = snapshot;
  const status = await checkSignature(rawCardJson, resolvedCardUrl, keys);
  return status === "verified" && rawExtendedCardJson
    ? checkSignature(rawExtendedCardJson, resolvedCardUrl, keys)
    : status;
}
