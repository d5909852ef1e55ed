import { excerpt, type JsonObject } from "@/lib/platform/json";
import { AgentFailure } from "@/lib/protocols/failure";
import { type Peer, post, request } from "./exchange";
import type { Answer } from "./messages";
import {
  envelopeOf,
  type Introduction,
  LATEST_LEGACY_REVISION,
  MODERN_REVISION,
  TASKBAY_AS_CLIENT,
} from "./revisions";

export function resultOf(answer: Answer): JsonObject {
  if ("result" in answer) return answer.result;
  throw new AgentFailure(`The tool server answered: ${excerpt(answer.error.message, 300)}`, "refused");
}

/** A legacy session, and what the server said about itself when it opened. */
export interface ServerSession {
  revision: string;
  sessionId?: string;
  greeting: JsonObject;
}

/** The first half of opening a session. A client of the gateway sends the second itself. */
export async function initialize(
  { url, access }: Peer,
  { clientInfo = TASKBAY_AS_CLIENT, capabilities }: Introduction,
  signal: AbortSignal,
  protocolVersion = LATEST_LEGACY_REVISION,
): Promise<ServerSession> {
  let sessionId: string | undefined;
  const params = { protocolVersion, clientInfo, capabilities };
  const greeting = resultOf(
    await request({ url, access }, "initialize", params, { signal, onSession: (id) => (sessionId = id) }),
  );
  const revision = String(greeting.protocolVersion);
  if (!/^\d{4}-\d\d-\d\d$/.test(revision))
    throw new AgentFailure("The tool server did not say which revision of MCP it speaks.", "refused");
  return { revision, sessionId, greeting };
}

export async function openSession(
  peer: Peer,
  client: Introduction,
  signal: AbortSignal,
): Promise<ServerSession> {
  const session = await initialize(peer, client, signal);
  await post({ ...peer, ...session }, { jsonrpc: "2.0", method: "notifications/initialized" });
  return session;
}

/** What a modern server says about itself. */
export async function discover(peer: Peer, client: Introduction, signal: AbortSignal): Promise<JsonObject> {
  const found = resultOf(await request(peer, "server/discover", { _meta: envelopeOf(client) }, { signal }));
  if (Array.isArray(found.supportedVersions) && found.supportedVersions.includes(MODERN_REVISION))
    return found;
  throw new AgentFailure(`The tool server does not speak MCP ${MODERN_REVISION}.`, "refused");
}
