import {
  isJSONRPCErrorResponse,
  type JSONRPCMessage,
  METHOD_NOT_FOUND,
  type RequestId,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { withTimeout } from "@/lib/platform/deadline";
import { NotSent } from "@/lib/platform/egress";
import { messageOf } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { excerpt, type JsonObject } from "@/lib/platform/json";
import { tryParseJson } from "@/lib/platform/loose-json";
import { AgentFailure } from "@/lib/protocols/failure";
import type { Access } from "@/lib/protocols/http/call-agent";
import { type FetchOptions, guardedFetch } from "./guarded-fetch";
import type { Answer, ServerMessage } from "./messages";

/** Each exchange with a tool server has a transport of its own, so that any process can take part in any session. */

export interface Peer {
  url: string;
  access: Access;
  /** Of a legacy session. */
  revision?: string;
  sessionId?: string;
}

/** Takes what the server sends before its answer. False for a request that it cannot pass on, which is then declined. */
export type OnMessage = (message: ServerMessage) => boolean;

export interface RequestOptions extends FetchOptions {
  signal: AbortSignal;
  id?: RequestId;
  headers?: Record<string, string>;
  onMessage?: OnMessage;
  onSession?: (sessionId: string | undefined) => void;
}

/** The server answered with an HTTP error. */
export class HttpFailure extends AgentFailure {
  constructor(
    readonly status: number,
    /** The JSON-RPC error in its body. */
    readonly answer?: Answer,
  ) {
    const said = answer && "error" in answer ? `: ${excerpt(answer.error.message, 300)}` : ".";
    super(
      `The tool server answered with HTTP ${status}${said}`,
      status < 500 && status !== 408 ? "refused" : "unknown",
      [401, 403].includes(status) ? "unauthorized" : "other",
    );
  }
}

const POST_TIMEOUT_MS = 10_000;
/** A stream ends just after its answer, and its connection can then be used again. */
const LINGER_MS = 1000;

/** Sends one request, once. Throws an `AgentFailure` if there is no answer. */
export async function request(
  peer: Peer,
  method: string,
  params: JsonObject | undefined,
  { signal, id = newId(), headers, onMessage, onSession, ...how }: RequestOptions,
): Promise<Answer> {
  const fetch = guardedFetch(peer.access, how);
  let isStream = false;
  const transport = await open(peer, async (url, init) => {
    const response = await fetch(url, init);
    isStream ||= response.status !== 202 && !!response.headers.get("content-type")?.includes("event-stream");
    return response;
  });
  let giveUp = (): void => {};
  try {
    const answer = await new Promise<Answer>((resolve, reject) => {
      signal.throwIfAborted();
      giveUp = () => reject(signal.reason);
      signal.addEventListener("abort", giveUp);
      const noAnswer = (): void =>
        reject(new AgentFailure("The tool server hung up without an answer.", "unknown"));
      transport.onmessage = (message) => {
        if ("method" in message) receive(peer, message, onMessage);
        else if (message.id === id)
          resolve("result" in message ? { result: message.result } : { error: message.error });
      };
      transport
        .send({ jsonrpc: "2.0", id, method, params }, { headers, onRequestStreamEnd: noAnswer })
        .then(() => isStream || noAnswer(), reject);
    });
    onSession?.(transport.sessionId);
    setTimeout(() => void transport.close(), LINGER_MS).unref();
    return answer;
  } catch (error) {
    await transport.close();
    throw toFailure(error);
  } finally {
    signal.removeEventListener("abort", giveUp);
  }
}

/** Sends a notification or a response. */
export function post(peer: Peer, message: JSONRPCMessage): Promise<void> {
  return briefly(peer, (transport) => transport.send(message));
}

/** A server that is not told forgets the session by itself. */
export async function endSession(peer: Peer): Promise<void> {
  await briefly(peer, (transport) => transport.terminateSession()).catch(() => null);
}

/** Opens a legacy session's stream. Null if the server has none. */
export async function listen(
  peer: Peer,
  signal: AbortSignal,
  onMessage: OnMessage,
): Promise<{ ended: Promise<void> } | null> {
  const fetch = guardedFetch(peer.access, { freshConnection: true });
  let status = 0;
  const transport = await open(peer, async (url, init) => {
    // The SDK would reconnect. Our own client does that, and so learns that it may have missed something.
    if (status) throw (await transport.close(), new Error("The stream has ended."));
    const response = await fetch(url, init);
    ({ status } = response);
    return response;
  });
  const close = (): void => void transport.close();
  const ended = new Promise<void>((resolve) => (transport.onclose = resolve));
  signal.addEventListener("abort", close);
  void ended.then(() => signal.removeEventListener("abort", close));
  transport.onmessage = (message) => void ("method" in message && receive(peer, message, onMessage));
  try {
    signal.throwIfAborted();
    await transport.resumeStream("");
  } catch (error) {
    close();
    throw toFailure(error);
  }
  if (status !== 405) return { ended };
  close();
  return null;
}

async function open(
  { url, revision: protocolVersion, sessionId }: Peer,
  fetch: ReturnType<typeof guardedFetch>,
): Promise<StreamableHTTPClientTransport> {
  // The egress guard has its own rules for redirects.
  const options = { fetch, protocolVersion, sessionId, redirectPolicy: "follow" } as const;
  const transport = new StreamableHTTPClientTransport(new URL(url), options);
  await transport.start();
  return transport;
}

async function briefly(
  peer: Peer,
  work: (transport: StreamableHTTPClientTransport) => Promise<void>,
): Promise<void> {
  const fetch = guardedFetch(peer.access, {});
  await withTimeout(POST_TIMEOUT_MS, undefined, async (signal) => {
    // After `notifications/initialized` the SDK would open the session's one stream, which is the client's to open.
    const transport = await open(peer, async (url, init) =>
      init?.method === "GET" ? new Response(null, { status: 405 }) : fetch(url, { ...init, signal }),
    );
    await work(transport).catch((error: unknown) => Promise.reject(toFailure(error)));
  });
}

function receive(peer: Peer, message: ServerMessage, onMessage?: OnMessage): void {
  if (onMessage?.(message) || !("id" in message)) return;
  const error = { code: METHOD_NOT_FOUND, message: "Taskbay has no client to pass this request to." };
  const answer = message.method === "ping" ? { result: {} } : { error };
  post(peer, { jsonrpc: "2.0", id: message.id, ...answer }).catch(() => null);
}

function toFailure(error: unknown): AgentFailure {
  if (error instanceof AgentFailure) return error;
  if (error instanceof NotSent) return new AgentFailure(error.message, "unsent");
  if (error instanceof SdkHttpError) {
    // Servers answer a request that they could not read with the ID null, which the SDK's schema refuses.
    const body = Object.assign({}, tryParseJson(String(error.data.text)), { id: 0 });
    return new HttpFailure(error.status, isJSONRPCErrorResponse(body) ? { error: body.error } : undefined);
  }
  if (error instanceof Error && error.name === "TimeoutError")
    return new AgentFailure("The tool server did not answer in time.", "unknown");
  return new AgentFailure(
    `The tool server's answer cannot be read (${excerpt(messageOf(error), 200)}).`,
    "unknown",
  );
}
