import { SUBSCRIPTION_ID_META_KEY } from "@modelcontextprotocol/server";
import { aborted, withTimeout } from "@/lib/platform/deadline";
import { LIMITS } from "@/lib/platform/limits";
import {
  endSession,
  HttpFailure,
  listen,
  type OnMessage,
  type Peer,
  request,
} from "@/lib/protocols/mcp/exchange";
import { openSession } from "@/lib/protocols/mcp/handshake";
import { type Answer, objectAt, type ServerMessage, withMeta, without } from "@/lib/protocols/mcp/messages";
import type { Client, ClientRequest } from "../client";
import { invalidParams } from "../errors";
import type { Session } from "../sessions";
import { askServer, legacySessionOf, peerIn, QUICK_MS } from "../upstream";
import { ACKNOWLEDGED, LISTS, openStream, type Stream } from "./stream";

/** Answers `subscriptions/listen`. With no answer, the client takes the stream for broken and may open another. */
export async function serveSubscription(asked: ClientRequest): Promise<Answer | null> {
  const { client, id, method, params } = asked;
  const stream = openStream(client, asked.gone, asked.notify);
  if (!client.server.eras.modern) return listenToLegacyServer(asked, stream).then(() => null);
  const notifications = without(objectAt(params, "notifications"), "taskIds");
  return askServer(
    client,
    method,
    { ...params, notifications },
    { id, signal: stream.signal, onMessage: stream.send },
  )
    .catch((error: unknown) => (stream.signal.aborted ? null : Promise.reject(error)))
    .finally(stream.flushed);
}

async function listenToLegacyServer({ client, id, params }: ClientRequest, stream: Stream): Promise<void> {
  // This finds out whether the shared session still stands, and replaces it if not.
  await withTimeout(QUICK_MS, stream.signal, (limit) => askServer(client, "ping", {}, { signal: limit }));
  const session = await legacySessionOf(client);
  const offered = objectAt(session.serverJson?.greeting, "capabilities");
  const wanted = objectAt(params, "notifications") ?? {};
  const lists = Object.entries(LISTS).filter(
    ([filter, list]) => wanted[filter] && objectAt(offered, list)?.listChanged,
  );
  const uris =
    objectAt(offered, "resources")?.subscribe && Array.isArray(wanted.resourceSubscriptions)
      ? wanted.resourceSubscriptions
      : [];
  if (uris.length > LIMITS.mcpSubscriptions)
    throw invalidParams(`A stream can follow ${LIMITS.mcpSubscriptions} resources.`);

  const send = ({ method, params: its }: Pick<ServerMessage, "method" | "params">): boolean =>
    stream.send({ jsonrpc: "2.0", method, params: withMeta(its, { [SUBSCRIPTION_ID_META_KEY]: id }) });
  const isWanted = ({ method, params: its }: ServerMessage): boolean =>
    lists.some(([, list]) => method === `notifications/${list}/list_changed`) ||
    (method === "notifications/resources/updated" && uris.includes(its?.uri));
  let acknowledged = false;
  const { peer, opened } = await listenInFreeSession(
    client,
    session,
    stream.signal,
    (message) => acknowledged && isWanted(message) && send(message),
  );

  const subscribed: unknown[] = [];
  for (const uri of opened ? uris : [])
    if ("result" in (await request(peer, "resources/subscribe", { uri }, { signal: stream.signal })))
      subscribed.push(uri);
  const agreed = {
    ...Object.fromEntries(lists.map(([filter]) => [filter, true])),
    ...(subscribed.length > 0 && { resourceSubscriptions: subscribed }),
  };
  acknowledged = send({ method: ACKNOWLEDGED, params: { notifications: opened ? agreed : {} } });
  await (opened?.ended ?? aborted(stream.signal));
}

/** A session has one stream. When another client has that of the shared session, this one gets a session for as long as it listens. */
async function listenInFreeSession(
  client: Client,
  shared: Session,
  stop: AbortSignal,
  onMessage: OnMessage,
): Promise<{ peer: Peer; opened: Awaited<ReturnType<typeof listen>> }> {
  const listenAs = async (peer: Peer): ReturnType<typeof listenInFreeSession> => ({
    peer,
    opened: await listen(peer, stop, onMessage),
  });
  return listenAs(peerIn(client, shared)).catch(async (error: unknown) => {
    if (!(error instanceof HttpFailure && error.status === 409)) throw error;
    const peer = {
      ...client.server.peer,
      ...(await openSession(client.server.peer, { capabilities: {} }, stop)),
    };
    void aborted(stop).then(() => endSession(peer));
    return listenAs(peer);
  });
}
