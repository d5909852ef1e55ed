import {
  INTERNAL_ERROR,
  INVALID_REQUEST,
  type JSONRPCMessage,
  type JSONRPCRequest,
  METHOD_NOT_FOUND,
  type RequestId,
} from "@modelcontextprotocol/server";
import { aborted, deadline } from "@/lib/platform/deadline";
import { excerpt } from "@/lib/platform/json";
import { post } from "@/lib/protocols/mcp/exchange";
import type { Answer } from "@/lib/protocols/mcp/messages";
import { LATEST_LEGACY_REVISION } from "@/lib/protocols/mcp/revisions";
import type { Bookmark } from "./bookmark";
import { cancelRequest, onCancel, wasCancelledAhead } from "./cancellations";
import { changeSubscription } from "./changes/for-legacy-client";
import { serveSubscription } from "./changes/for-modern-client";
import type { Client, ClientRequest } from "./client";
import { invalidParams, Refusal, toRpcError } from "./errors";
import { greetLegacyClient, greetModernClient } from "./greet";
import type { Reply } from "./reply";
import { setLogLevel } from "./sessions";
import { callTool, resumeCall } from "./tools/call-tool";
import { listToolsFor } from "./tools/find-tool";
import { cancelTask, getTask, getTaskResult, updateTask } from "./tools/tasks";
import { answerFor, LOG_LEVELS, passOn } from "./translate";
import { askServer, peerIn, reachesModernServer } from "./upstream";

/** Only the methods that are named here reach a server, since any other might run a tool. */

/** Null sends no answer. */
type Handler = (request: ClientRequest, replyHeaders: Headers) => Promise<Answer | null>;

const forward: Handler = (asked) =>
  askServer(asked.client, asked.method, asked.params, {
    signal: asked.gone,
    onMessage: (message) => passOn(asked, message),
  });

/** For what only a legacy server knows. `instead` answers for a modern one. */
const forwardOr =
  (instead: Handler): Handler =>
  (asked, headers) =>
    (reachesModernServer(asked.client) ? instead : forward)(asked, headers);

async function keepLogLevel({ client: { session }, params: { level } }: ClientRequest): Promise<Answer> {
  if (typeof level !== "string" || !LOG_LEVELS.includes(level))
    throw invalidParams(`\`level\` must be one of ${LOG_LEVELS.join(", ")}.`);
  if (session) await setLogLevel(session, level);
  return { result: {} };
}

const IN_BOTH_ERAS: Record<string, Handler> = {
  "tools/list": listToolsFor,
  "tools/call": callTool,
  "tasks/get": getTask,
  "tasks/cancel": cancelTask,
  "completion/complete": forward,
  "prompts/get": forward,
  "prompts/list": forward,
  "resources/directory/read": forward,
  "resources/list": forward,
  "resources/read": forward,
  "resources/templates/list": forward,
  "skills/get": forward,
  "skills/list": forward,
};

const LEGACY = new Map<string, Handler>(
  Object.entries({
    ...IN_BOTH_ERAS,
    initialize: greetLegacyClient,
    ping: forwardOr(async () => ({ result: {} })),
    "logging/setLevel": forwardOr(keepLogLevel),
    "resources/subscribe": forwardOr(changeSubscription),
    "resources/unsubscribe": forwardOr(changeSubscription),
    "tasks/result": getTaskResult,
  }),
);

const MODERN = new Map<string, Handler>(
  Object.entries({
    ...IN_BOTH_ERAS,
    "server/discover": greetModernClient,
    "subscriptions/listen": serveSubscription,
    "tasks/update": updateTask,
  }),
);

const FORWARDED_NOTIFICATIONS = /^notifications\/(initialized|progress|roots\/list_changed|tasks\/status)$/;

export async function dispatch(client: Client, message: JSONRPCMessage, reply: Reply): Promise<void> {
  if ("method" in message && "id" in message) {
    const handle = (client.isModern ? MODERN : LEGACY).get(message.method) ?? refuseMethod;
    return answerRequest(client, message, reply, handle);
  }
  if ("method" in message) {
    if (!message.method.startsWith("notifications/"))
      throw new Refusal(
        INVALID_REQUEST,
        `${excerpt(message.method, 100)} needs an ID. Nothing was run.`,
        400,
      );
    if (message.method === "notifications/cancelled") return cancelRequest(client, message.params?.requestId);
    if (!FORWARDED_NOTIFICATIONS.test(message.method)) return;
  }
  if (client.session?.serverJson) await post(peerIn(client, client.session), message);
}

/** Answers a request whose stream broke, on the stream that its client has opened in its place. */
export function resume(
  client: Client,
  id: RequestId,
  callId: string | undefined,
  reply: Reply,
): Promise<void> {
  return answerRequest(client, { jsonrpc: "2.0", id, method: "" }, reply, async (asked) => {
    if (callId) return resumeCall(asked, callId);
    throw new Refusal(INTERNAL_ERROR, "The connection to Taskbay broke. Send the request again.");
  });
}

/** Modern MCP gives these errors an HTTP status too. */
const modernStatusOf = (code: number): number =>
  code === METHOD_NOT_FOUND ? 404 : code <= -32020 && code >= -32022 ? 400 : 200;

async function answerRequest(
  client: Client,
  { id, method, params = {} }: JSONRPCRequest,
  reply: Reply,
  handle: Handler,
): Promise<void> {
  const setBookmark = (bookmark: Bookmark): void => {
    if (client.session && client.revision === LATEST_LEGACY_REVISION) reply.setBookmark(bookmark);
  };
  setBookmark({ requestId: id });
  const wait = deadline(null, reply.gone);
  const stopListening = onCancel(client, id, wait.abort);
  if (wasCancelledAhead(client, id)) wait.abort();
  let settleDelivery = (_delivered: boolean): void => {};
  const asked: ClientRequest = {
    ...{ client, id, method, params },
    gone: wait.signal,
    delivered: new Promise((resolve) => (settleDelivery = resolve)),
    notify: (message) => !wait.signal.aborted && reply.notify(message),
    keepAlive: () => reply.keepAlive(),
    bookmarkCall: (callId) => setBookmark({ requestId: id, callId }),
  };
  let status = 200;
  const answer = await Promise.race([
    aborted(wait.signal).then(() => null),
    handle(asked, reply.headers).catch((error: unknown) => {
      if (error instanceof Refusal) status = error.status;
      return wait.signal.aborted ? null : { error: toRpcError(error) };
    }),
  ]);
  stopListening();
  if (answer && "error" in answer && client.isModern && status === 200)
    status = modernStatusOf(answer.error.code);
  if (answer && !wait.signal.aborted)
    return void reply
      .answer({ jsonrpc: "2.0", id, ...answerFor(asked, answer) }, status)
      .then(settleDelivery);
  if (wait.signal.aborted) setBookmark({});
  // A request gets a stream that ends, since 202 would mean that it was no request.
  reply.openStream();
  settleDelivery(false);
}

async function refuseMethod({ method }: ClientRequest): Promise<never> {
  throw new Refusal(
    METHOD_NOT_FOUND,
    `Taskbay does not pass on the method ${JSON.stringify(excerpt(method, 100))}.`,
  );
}
