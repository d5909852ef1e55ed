import type { Actor } from "@/lib/platform/actor";
import { db, transaction } from "@/lib/platform/db";
import { type PublicKey, readPublicKeys } from "@/lib/protocols/a2a/public-keys";
import { lockManagedAgent, managedAgent } from "./queries";
import { recheck } from "./refresh";
import { savePins } from "./save-pins";
import type { PinKeys, PinnedKeys } from "./schemas";

export async function getPinnedKeys(actor: Actor, id: string): Promise<PinnedKeys> {
  const agent = await managedAgent(db(), actor, id);
  const keys = agent.pinnedKeysJson.map((key) => ({ ...key, jwk: { ...key.jwk } }));
  return { keys, signatureStatus: agent.latestSignatureStatus };
}

export async function pinKeys(actor: Actor, id: string, { keys }: PinKeys): Promise<PinnedKeys> {
  await managedAgent(db(), actor, id);
  return replacePins(actor, id, await readPublicKeys(keys));
}

export function unpinKeys(actor: Actor, id: string): Promise<PinnedKeys> {
  return replacePins(actor, id, []);
}

async function replacePins(actor: Actor, id: string, keys: PublicKey[]): Promise<PinnedKeys> {
  const agent = await transaction(async (tx) => {
    const agent = await lockManagedAgent(tx, actor, id);
    await savePins(tx, actor, agent, keys);
    return agent;
  });
  return getPinnedKeys(actor, await recheck(actor, agent));
}
