import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  INTERNAL_ERROR,
  LOG_LEVEL_META_KEY,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/server";
import { withTimeout } from "@/lib/platform/deadline";
import { newId } from "@/lib/platform/ids";
import type { JsonObject } from "@/lib/platform/json";
import {
  endSession,
  HttpFailure,
  type Peer,
  post,
  request,
  type RequestOptions,
} from "@/lib/protocols/mcp/exchange";
import { openSession } from "@/lib/protocols/mcp/handshake";
import { type Answer, objectAt, withMeta, without } from "@/lib/protocols/mcp/messages";
import { envelopeOf } from "@/lib/protocols/mcp/revisions";
import type { Client } from "./client";
import { sessionEnded } from "./errors";
import { addSession, removeSession, type Session, sharedSession } from "./sessions";

/** Puts a client's request to the server, in the client's own era if the server speaks it. */

export const QUICK_MS = 30_000;

export function reachesModernServer({ isModern, session, server: { eras } }: Client): boolean {
  if (session) return !session.serverJson;
  return isModern ? eras.modern : !eras.legacy;
}

export const peerIn = ({ server }: Client, session: Session): Peer => ({
  ...server.peer,
  ...session.serverJson,
});

export function sendToServer(
  client: Client,
  method: string,
  params: JsonObject,
  options: RequestOptions,
): Promise<Answer> {
  return (reachesModernServer(client) ? askModernServer : askLegacyServer)(client, method, params, options);
}

/** The JSON-RPC error with which a server turned a request away, if the client may hear it. */
export function refusalIn(error: unknown): Answer | undefined {
  const isTurnedAway =
    error instanceof HttpFailure && error.outcome === "refused" && error.reason !== "unauthorized";
  return isTurnedAway ? error.answer : undefined;
}

/** As `sendToServer`, but such an error counts as an answer. */
export function askServer(...request: Parameters<typeof sendToServer>): Promise<Answer> {
  return sendToServer(...request).catch((error: unknown) => refusalIn(error) ?? Promise.reject(error));
}

const CANNOT_ASK = `The tool server needs input from the client, which Taskbay cannot pass to a client of this revision of MCP.`;

async function askModernServer(
  client: Client,
  method: string,
  params: JsonObject,
  options: RequestOptions,
): Promise<Answer> {
  const { isModern, clientInfo, capabilities, session, server } = client;
  const envelope = isModern
    ? envelopeOf({ clientInfo, capabilities })
    : { ...envelopeOf({ clientInfo, capabilities: {} }), [LOG_LEVEL_META_KEY]: session?.logLevel ?? "debug" };
  const answer = await request(server.peer, method, withMeta(params, envelope), options);
  const asksLegacyClient = !isModern && "result" in answer && answer.result.resultType === "input_required";
  return asksLegacyClient ? { error: { code: INTERNAL_ERROR, message: CANNOT_ASK } } : answer;
}

const ENVELOPE = [
  PROTOCOL_VERSION_META_KEY,
  CLIENT_INFO_META_KEY,
  CLIENT_CAPABILITIES_META_KEY,
  LOG_LEVEL_META_KEY,
];

async function askLegacyServer(
  client: Client,
  method: string,
  given: JsonObject,
  options: RequestOptions,
): Promise<Answer> {
  const meta = objectAt(given, "_meta");
  const params = meta ? { ...given, _meta: without(meta, ...ENVELOPE) } : given;
  for (let isRetry = false; ; isRetry = true) {
    const session = await legacySessionOf(client);
    // Clients that share a session use the same IDs, and a tool goes on running after its client has given up on it.
    const [peer, id] = [peerIn(client, session), newId()];
    try {
      return await request(peer, method, params, { ...options, id });
    } catch (error) {
      if (options.signal.aborted)
        post(peer, { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } }).catch(
          () => null,
        );
      if (!(await serverForgot(peer, error))) throw error;
      await removeSession(session);
      // A client with a session of its own must hear that what it set up there is lost.
      if (client.session || isRetry) throw sessionEnded();
    }
  }
}

/** A server should answer an unknown session with 404, but many use the 400 that also means other things. */
export async function serverForgot(peer: Peer, error: unknown): Promise<boolean> {
  const maybe = (one: unknown): boolean => one instanceof HttpFailure && [400, 404].includes(one.status);
  if (!peer.sessionId || !maybe(error)) return false;
  return withTimeout(QUICK_MS, undefined, (signal) => request(peer, "ping", undefined, { signal })).then(
    () => false,
    maybe,
  );
}

export async function legacySessionOf(client: Client): Promise<Session> {
  return client.session ?? (await sharedSession(client.caller)) ?? openSharedSession(client);
}

/** It declares no capabilities, because no one client could answer the server's questions. */
async function openSharedSession({ caller, server }: Client): Promise<Session> {
  return withTimeout(QUICK_MS, undefined, async (signal) => {
    const serverJson = await openSession(server.peer, { capabilities: {} }, signal);
    // Each request then says how much of the log it wants.
    if (objectAt(serverJson.greeting, "capabilities", "logging"))
      await request({ ...server.peer, ...serverJson }, "logging/setLevel", { level: "debug" }, { signal });
    const session = await addSession(caller, { clientJson: null, serverJson });
    if (session.serverJson?.sessionId !== serverJson.sessionId)
      void endSession({ ...server.peer, ...serverJson });
    return session;
  });
}
