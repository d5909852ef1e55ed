import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type JSONRPCMessage,
  type RequestId,
} from "@modelcontextprotocol/server";
import type { Caller } from "@/lib/access";
import type { ToolServer } from "@/lib/agents";
import type { JsonObject } from "@/lib/platform/json";
import { objectAt, type ServerMessage } from "@/lib/protocols/mcp/messages";
import { type Introduction, MODERN_REVISION } from "@/lib/protocols/mcp/revisions";
import { ownSession, type Session } from "./sessions";

/** Whoever sent one HTTP request. */
export interface Client extends Introduction {
  caller: Caller;
  server: ToolServer;
  http: Pick<Request, "url" | "headers">;
  isModern: boolean;
  /** Null for a modern client, and for a legacy one that has not opened a session. */
  session: Session | null;
  revision: string;
}

/** One JSON-RPC request, for as long as its client waits. */
export interface ClientRequest {
  client: Client;
  id: RequestId;
  method: string;
  params: JsonObject;
  /** Aborts when the client hangs up or cancels. */
  gone: AbortSignal;
  /** Whether its answer was written before that. */
  delivered: Promise<boolean>;
  /** Sends something ahead of the answer. False if the client cannot get it. */
  notify(message: ServerMessage): boolean;
  keepAlive(): void;
  /** A client that loses the connection from here on, and reconnects, is told what became of this call. */
  bookmarkCall(callId: string): void;
}

export async function identifyClient(
  caller: Caller,
  server: ToolServer,
  http: Request,
  modernMessage?: JSONRPCMessage,
): Promise<Client> {
  const known = { caller, server, http, isModern: !!modernMessage, session: null };
  if (modernMessage) {
    const meta = objectAt(modernMessage, "params", "_meta");
    const capabilities = objectAt(meta, CLIENT_CAPABILITIES_META_KEY) ?? {};
    return {
      ...known,
      revision: MODERN_REVISION,
      capabilities,
      clientInfo: objectAt(meta, CLIENT_INFO_META_KEY),
    };
  }
  const sessionId = http.headers.get("mcp-session-id");
  const session = sessionId ? await ownSession(caller, sessionId) : null;
  return { ...known, session, revision: "2025-03-26", capabilities: {}, ...session?.clientJson };
}

/** Whether it speaks to the server in its own era. Only then can the server ask it things, or give it tasks. */
export function sharesEra({ isModern, server, session }: Client): boolean {
  return isModern ? server.eras.modern : !!session?.serverJson;
}
