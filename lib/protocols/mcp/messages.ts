import type { JSONRPCNotification, JSONRPCRequest } from "@modelcontextprotocol/client";
import { isObject, type JsonObject } from "@/lib/platform/json";

export interface RpcError {
  code: number;
  message: string;
  data?: unknown;
}

/** A JSON-RPC response without its ID. */
export type Answer = { result: JsonObject } | { error: RpcError };

/** What a server sends that answers nothing. */
export type ServerMessage = JSONRPCRequest | JSONRPCNotification;

/** Unlike `objectField`, it knows no other spelling of a name, since MCP has none. */
export function objectAt(source: unknown, ...path: string[]): JsonObject | undefined {
  const found = path.reduce((value, name) => (isObject(value) ? value[name] : undefined), source);
  return isObject(found) ? found : undefined;
}

export function withMeta(holder: JsonObject | undefined, meta: JsonObject): JsonObject {
  return { ...holder, _meta: { ...objectAt(holder, "_meta"), ...meta } };
}

export function mapResult(answer: Answer, change: (result: JsonObject) => JsonObject): Answer {
  return "result" in answer ? { result: change(answer.result) } : answer;
}

export function without(source: JsonObject | undefined, ...names: string[]): JsonObject {
  return Object.fromEntries(Object.entries(source ?? {}).filter(([name]) => !names.includes(name)));
}
