import { INVALID_PARAMS, LOG_LEVEL_META_KEY, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { isObject, type JsonObject } from "@/lib/platform/json";
import { type Answer, mapResult, objectAt, type ServerMessage, without } from "@/lib/protocols/mcp/messages";
import { type ClientRequest, sharesEra } from "./client";

/** Puts what a server or the gateway says into the form of the client's era. */

const CACHEABLE = /^(server\/discover|resources\/read|(tools|prompts|resources|resources\/templates)\/list)$/;

export function answerFor({ client, method }: ClientRequest, answer: Answer): Answer {
  if (!client.isModern) return sharesEra(client) ? answer : mapResult(answer, asLegacy);
  if ("error" in answer)
    return answer.error.code === ProtocolErrorCode.ResourceNotFound
      ? { error: { ...answer.error, code: INVALID_PARAMS } }
      : answer;
  const result = { resultType: "complete", ...answer.result };
  // Whatever the server says, only those with a token may see it.
  const isCacheable = CACHEABLE.test(method) && result.resultType === "complete";
  return { result: isCacheable ? { ttlMs: 0, ...result, cacheScope: "private" } : result };
}

/** A legacy client takes structured output only as an object. Any other reaches it as text. */
function asLegacy(modern: JsonObject): JsonObject {
  const result = without(modern, "resultType", "ttlMs", "cacheScope");
  const { tools, structuredContent, content } = result;
  if (Array.isArray(tools)) {
    const fits = (tool: unknown): boolean => objectAt(tool, "outputSchema")?.type === "object";
    return { ...result, tools: tools.map((tool) => (fits(tool) ? tool : without(tool, "outputSchema"))) };
  }
  if (structuredContent === undefined || isObject(structuredContent)) return result;
  const asText = [{ type: "text", text: JSON.stringify(structuredContent) }];
  return {
    ...without(result, "structuredContent"),
    content: Array.isArray(content) && content.length > 0 ? content : asText,
  };
}

export const LOG_LEVELS = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

/** It has the server's own ID of a task, which no client knows. Clients poll anyway. */
export const isTaskStatus = ({ method }: ServerMessage): boolean => method.startsWith("notifications/tasks");

/** Passes on what a server sends while it works on a request, as far as this client can take it. */
export function passOn({ client, params, notify }: ClientRequest, message: ServerMessage): boolean {
  if (isTaskStatus(message) || ("id" in message && (client.isModern || !sharesEra(client)))) return false;
  if (!client.isModern || sharesEra(client) || message.method === "notifications/progress")
    return notify(message);
  const wanted = LOG_LEVELS.indexOf(String(objectAt(params, "_meta")?.[LOG_LEVEL_META_KEY]));
  const isWanted = wanted >= 0 && LOG_LEVELS.indexOf(String(message.params?.level)) >= wanted;
  return message.method === "notifications/message" && isWanted && notify(message);
}
