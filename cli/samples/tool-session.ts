import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { requireGatewayCaller } from "@/lib/access";
import { type AgentView, listTools } from "@/lib/agents";
import { allowReadOnlyTools, isOfferedRule } from "@/lib/approvals/policies/tool-rules";
import { listCalls } from "@/lib/calls";
import { serveMcp } from "@/lib/gateways/mcp";
import type { Actor } from "@/lib/platform/actor";
import { db } from "@/lib/platform/db";
import { logFailure } from "@/lib/platform/outage";
import { stopping } from "@/lib/platform/stopping";
import { MODERN_REVISION } from "@/lib/protocols/mcp/revisions";
import { sampleCallerOf } from "./caller-session";

const order = "SAMPLE-2077";
const CREDIT = { name: "issue_credit", arguments: { order, amount: 180, reason: "damaged" } };
const LONGER_THAN_A_HOLD_MS = 3_600_000;

/**
 * Has a real MCP client call the sample tool server through the gateway, unless it has had calls before. A rule lets
 * the first call pass. The client waits for the second until that is decided, or Taskbay stops.
 */
export async function playToolSession(
  operator: Actor,
  { id: agentId, gatewayUrl }: AgentView,
): Promise<boolean> {
  const latest = async (): Promise<string | undefined> =>
    (await listCalls(operator, { agentId, limit: 1 })).items[0]?.status;
  if (!gatewayUrl || (await latest())) return false;
  const { items } = await listTools(operator, agentId, { limit: 10 });
  await allowReadOnlyTools(operator, agentId, {
    digests: items.filter(isOfferedRule).map(({ digest }) => digest),
  });

  const caller = await requireGatewayCaller(db(), await sampleCallerOf(operator, agentId), agentId);
  const versionNegotiation = { mode: { pin: MODERN_REVISION } };
  const client = new Client({ name: "Sample client", version: "1.0.0" }, { versionNegotiation });
  // The console does not take requests yet.
  const fetch = (url: string | URL, init?: RequestInit): Promise<Response> =>
    serveMcp(caller, new Request(url, init));
  await client.connect(new StreamableHTTPClientTransport(new URL(gatewayUrl), { fetch }));
  await client.callTool({ name: "look_up_order", arguments: { order } });

  async function askUntilDecided(onprogress: () => void): Promise<void> {
    do await client.callTool(CREDIT, { timeout: LONGER_THAN_A_HOLD_MS, onprogress });
    while (!stopping.aborted && (await latest()) === "pending");
  }
  // The first progress says that the call is in the inbox.
  await new Promise<void>((isHeld) => {
    void askUntilDecided(() => isHeld())
      .catch((error: unknown) => stopping.aborted || logFailure(error, "the sample MCP client gave up"))
      .finally(() => (isHeld(), client.close()));
  });
  return true;
}
