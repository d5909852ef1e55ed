import { INVALID_REQUEST } from "@modelcontextprotocol/server";
import type { Caller } from "@/lib/access";
import { reachToolServer, type ToolServer } from "@/lib/agents";
import { hasCode, TaskbayError } from "@/lib/platform/errors";
import { LIMITS } from "@/lib/platform/limits";
import { wrongMethod } from "@/lib/platform/problem";
import { singleton } from "@/lib/platform/singleton";
import { AgentFailure } from "@/lib/protocols/failure";
import { endSession, HttpFailure } from "@/lib/protocols/mcp/exchange";
import { objectAt } from "@/lib/protocols/mcp/messages";
import { readBookmark } from "./bookmark";
import { serveSessionStream } from "./changes/for-legacy-client";
import { identifyClient } from "./client";
import { dispatch, resume } from "./dispatch";
import { Refusal, toRpcError } from "./errors";
import { readBody, readMessages } from "./read-messages";
import { Reply } from "./reply";
import { removeSession } from "./sessions";
import { peerIn } from "./upstream";

/** The Streamable HTTP endpoint of one tool server. */

const openReplies = singleton("mcp:open-replies", () => new Map<string, number>());

export async function serveMcp(caller: Caller, http: Request): Promise<Response> {
  const server = await reachToolServer(caller, caller.token.agentId).catch((error: unknown) => {
    if (!hasCode(error, "secret_unreadable")) throw error;
    throw new TaskbayError(
      "agent_not_ready",
      "Taskbay cannot read this tool server's credential. An administrator can see why.",
    );
  });
  const namesSession = ["GET", "DELETE"].includes(http.method) && http.headers.has("mcp-session-id");
  if (http.method !== "POST" && !namesSession) return wrongMethod(["POST"]);

  const reply = openReply(caller, http);
  let id: unknown = null;
  const serve = async (): Promise<void> => {
    if (namesSession) return serveSession(caller, server, http, reply);
    const body = await readBody(http);
    id = objectAt(body)?.id;
    await servePost(caller, server, http, body, reply);
  };
  void serve()
    .catch((error: unknown) => {
      const canBeEchoed = typeof id === "string" || typeof id === "number";
      if (!reply.gone.aborted)
        void reply.answer(
          { jsonrpc: "2.0", id: canBeEchoed ? id : null, error: toRpcError(error) },
          statusOf(error),
        );
    })
    .finally(() => reply.end());
  return reply.response;
}

function openReply({ token: { id } }: Caller, http: Request): Reply {
  const count = (change: number): number => {
    const open = (openReplies.get(id) ?? 0) + change;
    if (open === 0) openReplies.delete(id);
    else openReplies.set(id, open);
    return open;
  };
  if (count(0) >= LIMITS.streamsPerPerson)
    throw new TaskbayError(
      "rate_limited",
      `A token can have ${LIMITS.streamsPerPerson} requests open at once.`,
    );
  const reply = new Reply(http);
  if (!reply.gone.aborted) {
    count(1);
    reply.gone.addEventListener("abort", () => count(-1));
  }
  return reply;
}

async function servePost(
  caller: Caller,
  server: ToolServer,
  http: Request,
  body: unknown,
  reply: Reply,
): Promise<void> {
  const { messages, isBatch, isModern } = readMessages(body, http.headers);
  const methods = messages.map((message) => ("method" in message && "id" in message ? message.method : null));
  if (methods.includes("initialize")) {
    if (isBatch) throw new Refusal(INVALID_REQUEST, "`initialize` cannot be part of a batch.", 400);
    // The new session goes in a header, which must not leave before the server has answered.
    reply.canStream = false;
    // Some clients still name the session that has just ended.
    http = new Request(http.url);
  }
  const client = await identifyClient(caller, server, http, isModern ? messages[0] : undefined);
  if (isBatch && methods.some(Boolean)) reply.openStream();
  const outcomes = await Promise.allSettled(messages.map((message) => dispatch(client, message, reply)));
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}

async function serveSession(caller: Caller, server: ToolServer, http: Request, reply: Reply): Promise<void> {
  const client = await identifyClient(caller, server, http);
  const { session } = client;
  if (!session) return reply.end(405);
  if (http.method === "GET") {
    const bookmark = readBookmark(http.headers.get("last-event-id"));
    if (!bookmark) return serveSessionStream(client, session, reply);
    const { requestId, callId } = bookmark;
    return requestId === undefined ? reply.end(204) : resume(client, requestId, callId, reply);
  }
  await removeSession(session);
  if (session.serverJson) await endSession(peerIn(client, session));
  reply.end(200);
}

/** The server's own 401 is never passed on, or the client would take it for a refusal of its token. */
function statusOf(error: unknown): number {
  if (error instanceof Refusal) return error.status;
  if (error instanceof HttpFailure && [400, 409].includes(error.status)) return error.status;
  return error instanceof AgentFailure ? 502 : 503;
}
