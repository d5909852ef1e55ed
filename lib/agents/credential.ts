import type { Actor } from "@/lib/platform/actor";
import { db, transaction } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { readCredential } from "@/lib/protocols/a2a/credential";
import { suggestCredentials } from "@/lib/protocols/a2a/security-schemes";
import { AgentCredential } from "./entities";
import { type AgentRow, lockManagedAgent, managedAgent, snapshotInUse } from "./queries";
import { recheck } from "./refresh";
import { originsOf } from "./rules";
import type { CredentialState, SetCredential } from "./schemas";
import { eraseCredential, rowOf, storeCredential } from "./stored-credential";

/** All that can be read back. It never opens the secret. */
export async function getCredential(actor: Actor, id: string): Promise<CredentialState> {
  const agent = await managedAgent(db(), actor, id);
  const row = await db().em.findOne(AgentCredential, { ...rowOf(agent), enabled: true });
  const snapshot = await snapshotInUse(db(), agent);
  return {
    credential: row && {
      kind: row.kind,
      revision: row.revision,
      origins: row.originsJson,
      updatedAt: row.updatedAt.toISOString(),
    },
    origins: originsOf(agent),
    suggestions: snapshot ? suggestCredentials(snapshot.rawCardJson, snapshot.resolvedCardUrl) : [],
  };
}

export async function setCredential(
  actor: Actor,
  id: string,
  input: SetCredential,
): Promise<CredentialState> {
  const agent = await transaction(async (tx) => {
    const agent = await lockManagedAgent(tx, actor, id);
    const credential = readCredential(input.credential, tx.now);
    await storeCredential(tx, actor, agent, { credential, origins: confirmedOrigins(agent, input.origins) });
    return agent;
  });
  return getCredential(actor, await recheck(actor, agent));
}

export async function removeCredential(actor: Actor, id: string): Promise<CredentialState> {
  const agent = await transaction(async (tx) => {
    const agent = await lockManagedAgent(tx, actor, id);
    await eraseCredential(tx, actor, agent);
    return agent;
  });
  return getCredential(actor, await recheck(actor, agent));
}

/** A form names the origins that it showed, so an endpoint that changed meanwhile does not get the secret. */
function confirmedOrigins(agent: AgentRow, named: string[] | undefined): string[] {
  const possible = originsOf(agent);
  const [endpoint = ""] = possible;
  const origins = [...new Set(named?.map((address) => new URL(address).origin) ?? [endpoint])];
  if (origins.includes(endpoint) && origins.every((origin) => possible.includes(origin))) return origins;
  throw new TaskbayError(
    "credential_invalid",
    `This agent is called at ${endpoint}. Its credential must be for that origin, and for no other but its card's.`,
  );
}
