import type { Actor } from "@/lib/platform/actor";
import { db } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { AgentFailure } from "@/lib/protocols/failure";
import { connectionTo } from "./connection";
import { agentForAdministrator } from "./queries";
import type { ConnectionTest } from "./schemas";

/** Asks for a task that cannot exist. That starts nothing, and only a caller who was let in hears "not found". */
export async function testConnection(actor: Actor, id: string): Promise<ConnectionTest> {
  const agent = await agentForAdministrator(db(), actor, id);
  const how = agent.credentialOrigins ? "with the credential" : "without a credential";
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
