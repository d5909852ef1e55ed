import { once } from "node:events";
import { SUBSCRIPTION_ID_META_KEY } from "@modelcontextprotocol/server";
import { requireMayCall } from "@/lib/access";
import { db } from "@/lib/platform/db";
import { type Deadline, deadline, withTimeout } from "@/lib/platform/deadline";
import { rethrowAfter } from "@/lib/platform/errors";
import { storableText } from "@/lib/platform/json";
import { LIMITS } from "@/lib/platform/limits";
import { onSignal, signal } from "@/lib/platform/signals";
import { stopping } from "@/lib/platform/stopping";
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
import type { Client, ClientRequest } from "./client";
import { invalidParams, sessionEnded } from "./errors";
import type { Reply } from "./reply";
import { ownSession, removeSession, type Session, setSubscribed } from "./sessions";
import { forgetTools } from "./tools/find-tool";
import { isTaskStatus } from "./translate";
import { askServer, legacySessionOf, peerIn, QUICK_MS, serverForgot } from "./upstream";

/** The long streams on which a server tells of changes: a legacy client's GET, and a modern client's `subscriptions/listen`. */

/** Each filter of `subscriptions/listen` for a list, with the capability and the notification that belong to it. */
const LISTS = { toolsListChanged: "tools", promptsListChanged: "prompts", resourcesListChanged: "resources" };
const ACKNOWLEDGED = "notifications/subscriptions/acknowledged";

interface Stream extends Deadline {
  send: OnMessage;
}

/** It can stay open for days, so access is checked again before each message. */
function openStream(client: Client, gone: AbortSignal, notify: OnMessage): Stream {
  const stream = deadline(null, gone);
  if (stopping.aborted) stream.abort();
  stopping.addEventListener("abort", stream.abort, { signal: stream.signal });
  let queue = Promise.resolve();
  const send: OnMessage = (message) => {
    if (message.method === "notifications/tools/list_changed") forgetTools(client);
    if (isTaskStatus(message)) return false;
    queue = queue.then(() =>
      requireMayCall(db(), client.caller).then(() => void notify(message), stream.abort),
    );
    return true;
  };
  return { ...stream, send };
}

const aborted = async (stop: AbortSignal): Promise<unknown> => stop.aborted || once(stop, "abort");

export async function serveSessionStream(client: Client, session: Session, reply: Reply): Promise<void> {
  const stream = openStream(client, reply.gone, (message) => reply.notify(message));
  if (!session.serverJson) {
    reply.openStream();
    return listenForLegacyClient(client, session, stream);
  }
  const peer = peerIn(client, session);
  const opened = await listen(peer, stream.signal, stream.send).catch(async (error: unknown) => {
    if (await serverForgot(peer, error)) throw (await removeSession(session), sessionEnded());
    throw error;
  });
  if (!opened) return reply.end(405);
  reply.openStream();
  await opened.ended;
}

const subscriptionsTopic = ({ id }: Session): string => `mcp-subscriptions:${id}`;
const listeningTopic = ({ id }: Session): string => `mcp-listening:${id}`;

/** A modern server is told once what to report. So it is asked anew whenever the client subscribes, in whichever process. */
async function listenForLegacyClient(client: Client, session: Session, stream: Stream): Promise<void> {
  for (let again = true; again && !stream.signal.aborted;) {
    again = false;
    const round = deadline(null, stream.signal);
    const stopListening = onSignal(subscriptionsTopic(session), () => ((again = true), round.abort()));
    const { subscribedUrisJson: resourceSubscriptions } = await ownSession(client.caller, session.id).catch(
      rethrowAfter(stopListening),
    );
    const notifications = {
      ...Object.fromEntries(Object.keys(LISTS).map((list) => [list, true])),
      resourceSubscriptions,
    };
    const onMessage: OnMessage = (message) =>
      message.method === ACKNOWLEDGED
        ? (signal(listeningTopic(session)), true)
        : !("id" in message) && stream.send({ ...message, params: without(message.params, "_meta") });
    const answer = await askServer(
      client,
      "subscriptions/listen",
      { notifications },
      { signal: round.signal, onMessage },
    ).catch(() => null);
    // A server with nothing to report would otherwise be asked again each time that the client reconnects.
    if (answer && "error" in answer) await aborted(round.signal);
    stopListening();
    round.abort();
  }
}

const RELISTEN_MS = 1000;

/** Answers `resources/subscribe` and `resources/unsubscribe` in place of a modern server. */
export async function changeSubscription({
  client: { session },
  method,
  params: { uri },
  gone,
}: ClientRequest): Promise<Answer> {
  if (!session) throw invalidParams("A subscription needs a session. Send `initialize` first.");
  if (typeof uri !== "string" || uri.length > 8000 || storableText(uri) !== uri)
    throw invalidParams("`uri` must be a URI.");
  await setSubscribed(session, uri, method === "resources/subscribe");
  const wait = deadline(RELISTEN_MS, gone);
  const stopListening = onSignal(listeningTopic(session), wait.abort);
  signal(subscriptionsTopic(session));
  await aborted(wait.signal).finally(stopListening);
  return { result: {} };
}

/** Answers `subscriptions/listen`. With no answer, the client takes the stream for broken and may open another. */
export async function serveSubscription(asked: ClientRequest): Promise<Answer | null> {
  const { client, id, method, params } = asked;
  const stream = openStream(client, asked.gone, asked.notify);
  if (!client.server.eras.modern) return listenForModernClient(asked, stream).then(() => null);
  const notifications = without(objectAt(params, "notifications"), "taskIds");
  return askServer(
    client,
    method,
    { ...params, notifications },
    { id, signal: stream.signal, onMessage: stream.send },
  ).catch((error: unknown) => (stream.signal.aborted ? null : Promise.reject(error)));
}

async function listenForModernClient({ client, id, params }: ClientRequest, stream: Stream): Promise<void> {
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
