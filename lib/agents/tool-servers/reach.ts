import type { Actor } from "@/lib/platform/actor";
import { db } from "@/lib/platform/db";
import { notFound } from "@/lib/platform/errors";
import type { Peer } from "@/lib/protocols/mcp/exchange";
import type { Eras } from "@/lib/protocols/mcp/revisions";
import type { AgentRow } from "../agent-row";
import { accessTo } from "../connection";
import { readableAgent } from "../queries";

export interface ToolServer {
  agent: AgentRow;
  eras: Eras;
  peer: Peer;
}

/** How to call a tool server now. Never inside a transaction. */
export async function reachToolServer(actor: Actor, id: string): Promise<ToolServer> {
  const agent = await readableAgent(db(), actor, id);
  const { erasJson: eras, endpointUrl: url } = agent;
  if (!eras || !url) throw notFound("tool server");
  return { agent, eras, peer: { url, access: await accessTo(agent) } };
}
