import {
  classifyInboundRequest,
  INVALID_REQUEST,
  isJsonContentType,
  type JSONRPCMessage,
  PARSE_ERROR,
  parseJSONRPCMessage,
  ProtocolErrorCode,
} from "@modelcontextprotocol/server";
import { hasCode } from "@/lib/platform/errors";
import { LIMITS } from "@/lib/platform/limits";
import { readExactJson } from "@/lib/platform/read-text";
import { decodeHeader } from "@/lib/protocols/mcp/mirrored-headers";
import { LEGACY_REVISIONS, MODERN_REVISION } from "@/lib/protocols/mcp/revisions";
import { HEADER_MISMATCH, Refusal } from "./errors";

export interface Posted {
  messages: JSONRPCMessage[];
  isBatch: boolean;
  isModern: boolean;
}

/** Refuses JSON that another parser could read differently, such as an object with the same key twice. */
export async function readBody(request: Request): Promise<unknown> {
  if (!isJsonContentType(request.headers.get("content-type")))
    throw new Refusal(INVALID_REQUEST, "The Content-Type must be application/json.", 415);
  return readExactJson(request.body, LIMITS.requestBytes).catch((error: unknown) => {
    if (!hasCode(error, "invalid_request", "too_deep", "too_large")) throw error;
    throw new Refusal(PARSE_ERROR, error.message, error.code === "too_large" ? 413 : 400);
  });
}

export function readMessages(body: unknown, headers: Headers): Posted {
  if (Array.isArray(body) && body.length > LIMITS.mcpBatch)
    throw new Refusal(INVALID_REQUEST, `A batch can have ${LIMITS.mcpBatch} messages.`, 400);
  const protocolVersionHeader = headers.get("mcp-protocol-version") ?? undefined;
  const route = classifyInboundRequest({ httpMethod: "POST", protocolVersionHeader, body });
  if (route.kind === "reject") throw new Refusal(route.code, route.message, route.httpStatus, route.data);

  const isModern = route.kind === "modern";
  const requested = isModern ? route.classification.revision : protocolVersionHeader;
  const opensSession = route.kind === "legacy" && route.reason === "initialize";
  const supported = isModern ? [MODERN_REVISION] : LEGACY_REVISIONS;
  if (requested && !opensSession && !supported.includes(requested))
    throw new Refusal(ProtocolErrorCode.UnsupportedProtocolVersion, "Unsupported protocol version", 400, {
      supported,
      requested,
    });
  const messages = [body].flat().map(parseJSONRPCMessage);
  for (const message of messages) requireSameInHeaders(message, headers, isModern);
  return { messages, isBatch: Array.isArray(body), isModern };
}

const NAMED_BY = new Map([
  ["tools/call", "name"],
  ["prompts/get", "name"],
  ["resources/read", "uri"],
  ["tasks/get", "taskId"],
  ["tasks/update", "taskId"],
  ["tasks/cancel", "taskId"],
]);

/** No header is passed on. But a proxy in front may have let the request through because of what they say. */
function requireSameInHeaders(message: JSONRPCMessage, headers: Headers, isModern: boolean): void {
  if (!("method" in message)) return;
  const isRequired = isModern && "id" in message;
  const name = message.params?.[NAMED_BY.get(message.method) ?? ""];
  if (isRequired) requireHeader(headers, "mcp-protocol-version", MODERN_REVISION, true);
  requireHeader(headers, "mcp-method", message.method, isRequired);
  if (typeof name === "string") requireHeader(headers, "mcp-name", name, isRequired);
}

export function requireHeader(headers: Headers, name: string, inBody: string, isRequired: boolean): void {
  const header = headers.get(name);
  if (header === null ? !isRequired : decodeHeader(header) === inBody) return;
  const fault = header === null ? "is missing" : "does not say the same as the body";
  throw new Refusal(HEADER_MISMATCH, `The header ${name} ${fault}.`, 400);
}
