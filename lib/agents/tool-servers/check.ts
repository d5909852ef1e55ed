import type { Actor } from "@/lib/platform/actor";
import { transaction, type Tx } from "@/lib/platform/db";
import { hasCode } from "@/lib/platform/errors";
import { markChanged } from "@/lib/platform/freshness";
import { assertHeld } from "@/lib/platform/leases";
import type { Job } from "@/lib/platform/worker";
import type { AgentRow } from "../agent-row";
import { accessTo } from "../connection";
import { Agent } from "../entities";
import { lockAgentForAdministrator } from "../queries";
import { recordFailedCheck } from "../record-check";
import { type FoundServer, inspect, type NotFound } from "./inspect";
import { storeTools } from "./pins";

/** Lists a connected server's tools, with its credential. Never inside a transaction. */
export async function inspectConnected(
  agent: AgentRow,
  signal?: AbortSignal,
): Promise<FoundServer | NotFound> {
  try {
    return await inspect({ url: agent.endpointUrl ?? "", access: await accessTo(agent) }, signal);
  } catch (error) {
    if (!hasCode(error, "secret_unreadable")) throw error;
    return { problem: error.message, unauthorized: false };
  }
}

/** Brings a tool server's health, eras and tools up to date. Returns whether it was reached. */
export async function checkToolServer(actor: Actor, before: AgentRow, job?: Job): Promise<boolean> {
  const found = await inspectConnected(before, job?.signal);
  return transaction(async (tx) => {
    const agent = await lockAgentForAdministrator(tx, actor, before.id);
    if (job) await assertHeld(tx, job.lease);
    if (agent.endpointUrl !== before.endpointUrl) return false;
    if ("problem" in found) await recordFailedCheck(tx, agent, found.problem);
    else await recordServer(tx, agent, found, { acceptsNew: false });
    if (!job || agent.problem) markChanged(tx, agent.organizationId);
    return !("problem" in found);
  });
}

export async function recordServer(
  tx: Tx,
  agent: Pick<Agent, "id" | "organizationId" | "protocol">,
  { eras, tools, latencyMs }: FoundServer,
  { acceptsNew }: { acceptsNew: boolean },
): Promise<void> {
  await tx.em.nativeUpdate(Agent, agent.id, {
    erasJson: eras,
    lastDiscoveryAt: tx.now,
    lastHealthyAt: tx.now,
    latencyMs,
    failedChecks: 0,
    problem: null,
  });
  await storeTools(tx, agent, tools, { acceptsNew, listed: true });
}
