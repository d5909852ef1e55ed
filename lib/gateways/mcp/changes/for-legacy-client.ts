import { aborted, deadline } from "@/lib/platform/deadline";
import { rethrowAfter } from "@/lib/platform/errors";
import { storableText } from "@/lib/platform/json";
import { onSignal, signal } from "@/lib/platform/signals";
import { HttpFailure, listen, type OnMessage } from "@/lib/protocols/mcp/exchange";
import { type Answer, without } from "@/lib/protocols/mcp/messages";
import type { Client, ClientRequest } from "../client";
import { invalidParams, sessionEnded } from "../errors";
import type { Reply } from "../reply";
import { ownSession, removeSession, type Session, setSubscribed } from "../sessions";
import { askServer, peerIn, serverForgot } from "../upstream";
import { ACKNOWLEDGED, LISTS, openStream, type Stream } from "./stream";

/** Answers a GET. */
export async function serveSessionStream(client: Client, session: Session, reply: Reply): Promise<void> {
  const stream = openStream(client, reply.gone, (message) => reply.notify(message));
  if (!session.serverJson) {
    reply.openStream();
    return listenToModernServer(client, session, stream);
  }
  const peer = peerIn(client, session);
  const opened = await listen(peer, stream.signal, stream.send).catch(async (error: unknown) => {
    if (await serverForgot(peer, error)) throw (await removeSession(session), sessionEnded());
    // A server with no route for a GET says 404, which would tell the client that its session has ended.
    if (error instanceof HttpFailure && [400, 404].includes(error.status)) return null;
    throw error;
  });
  if (!opened) return reply.end(405);
  reply.openStream();
  await opened.ended;
  await stream.flushed();
}

const subscriptionsTopic = ({ id }: Session): string => `mcp-subscriptions:${id}`;
const listeningTopic = ({ id }: Session): string => `mcp-listening:${id}`;

/** A modern server is told once what to report. So it is asked anew whenever the client subscribes, in whichever process. */
async function listenToModernServer(client: Client, session: Session, stream: Stream): Promise<void> {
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

/** A client with no stream open never hears that the server has been asked anew. */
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
