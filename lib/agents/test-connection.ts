import type { Actor } from "@/lib/platform/actor";
import { db } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { plural } from "@/lib/platform/plural";
import { AgentFailure } from "@/lib/protocols/failure";
import type { AgentRow } from "./agent-row";
import { connectionTo } from "./connection";
import { agentForAdministrator } from "./queries";
import { requireEnabled } from "./rules";
import type { ConnectionTest } from "./schemas";
import { inspectConnected } from "./tool-servers/check";

/** Asks for a task that cannot exist. That starts nothing, and only a caller who was let in hears "not found". */
export async function testConnection(actor: Actor, id: string): Promise<ConnectionTest> {
  const agent = await agentForAdministrator(db(), actor, id);
  const how = agent.credentialOrigins ? "with the credential" : "without a credential";
  if (agent.protocol === "mcp") return testToolServer(agent, how);
  try {
    await connectionTo(agent).getTask(newId(), new AbortController().signal);
  } catch (error) {
    if (!(error instanceof AgentFailure)) throw error;
    if (error.reason === "unauthorized")
      return { outcome: "rejected", message: `The agent refused a call ${how}. ${error.message}` };
    if (error.reason !== "task_not_found" && error.reason !== "unsupported")
      return { outcome: "failed", message: error.message };
  }
  return { outcome: "accepted", message: `The agent answered a call ${how}.` };
}

/** Lists its tools, and calls none. */
async function testToolServer(agent: AgentRow, how: string): Promise<ConnectionTest> {
  requireEnabled(agent);
  const found = await inspectConnected(agent);
  if ("problem" in found)
    return { outcome: found.unauthorized ? "rejected" : "failed", message: found.problem };
  return { outcome: "accepted", message: `The server listed ${plural(found.tools.length, "tool")} ${how}.` };
}
