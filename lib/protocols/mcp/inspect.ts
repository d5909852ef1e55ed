import type { ToolDefinition } from "@/lib/model/tool-definition";
import { withTimeout } from "@/lib/platform/deadline";
import { endSession, type Peer, request } from "./exchange";
import { discover, openSession } from "./handshake";
import { listTools } from "./list-tools";
import { withMeta } from "./messages";
import { envelopeOf, type Eras, TASKBAY_AS_CLIENT } from "./revisions";

export interface Inspection {
  eras: Eras;
  tools: ToolDefinition[];
}

const TIMEOUT_MS = 20_000;

/** Some servers list a tool only to a client that could answer its questions. */
const ABLE_CLIENT = {
  clientInfo: TASKBAY_AS_CLIENT,
  capabilities: { sampling: {}, elicitation: { form: {}, url: {} }, roots: {} },
};

/** Finds out which eras a server speaks, and what tools it has. It calls none. Throws an `AgentFailure`. */
export function inspectServer(server: Peer, stop?: AbortSignal): Promise<Inspection> {
  return withTimeout(TIMEOUT_MS, stop, async (signal) => {
    const [modern, legacy] = await Promise.allSettled([
      // A legacy server may stay silent about a method that it does not know.
      withTimeout(TIMEOUT_MS / 2, signal, (limit) => discover(server, ABLE_CLIENT, limit)),
      openSession(server, ABLE_CLIENT, signal),
    ]);
    if (modern.status === "rejected" && legacy.status === "rejected") throw legacy.reason;
    const eras = { modern: modern.status === "fulfilled", legacy: legacy.status === "fulfilled" };
    const peer = { ...server, ...(legacy.status === "fulfilled" && legacy.value) };
    const tools = await listTools((params) =>
      request(peer, "tools/list", eras.legacy ? params : withMeta(params, envelopeOf(ABLE_CLIENT)), {
        signal,
        roundsIntegers: true,
      }),
    ).finally(() => endSession(peer));
    return { eras, tools: tools.map(({ definition }) => definition) };
  });
}
