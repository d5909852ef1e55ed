import { administerOnce, requireAdministrator } from "@/lib/access";
import { recordAuditEvent } from "@/lib/audit";
import type { Actor } from "@/lib/platform/actor";
import { TaskbayError } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { AgentFailure } from "@/lib/protocols/failure";
import { readCredential } from "@/lib/protocols/http/credential";
import { TokenCache } from "@/lib/protocols/http/oauth";
import { inspectServer } from "@/lib/protocols/mcp/inspect";
import { Agent } from "../entities";
import { readableAgent, toAgentView } from "../queries";
import type { AgentView, NewToolServer } from "../schemas";
import { checkDestinations, storeCredential } from "../stored-credential";
import { storeTools } from "./pins";

/** The tools that it has now are accepted. None passes without people until a rule approves it. */
export async function connectToolServer(
  actor: Actor,
  input: NewToolServer,
  idempotencyKey?: string,
): Promise<AgentView> {
  requireAdministrator(actor);
  const { protocol, name: displayName, description, endpointUrl } = input;
  const secret = input.credential && {
    credential: readCredential(input.credential, new Date()),
    origins: [new URL(endpointUrl).origin],
  };
  if (secret) checkDestinations(secret);
  const access = { credential: secret && { ...secret, tokens: new TokenCache() } };
  const { eras, tools } = await inspectServer({ url: endpointUrl, access }).catch((error: unknown) => {
    throw error instanceof AgentFailure ? new TaskbayError("tool_server_unreachable", error.message) : error;
  });

  return administerOnce(actor, { idempotencyKey, request: ["agent", input] }, async (tx) => {
    const agent = { id: newId(), organizationId: actor.organizationId, protocol };
    const source = "managed";
    await tx.em.insert(Agent, { ...agent, source, displayName, description, endpointUrl, erasJson: eras });
    await recordAuditEvent(tx, actor, { action: "agent.connected", agentId: agent.id, source });
    if (secret) await storeCredential(tx, actor, agent, secret);
    await storeTools(tx, agent, tools, { acceptsNew: true });
    return toAgentView(await readableAgent(tx, actor, agent.id));
  });
}
