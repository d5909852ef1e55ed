import { AgentCard } from "@a2a-js/sdk";
import { isLegacyJsonRpcMethod, isV1JsonRpcMethod } from "@a2a-js/sdk/compat/v0_3";
import { LegacyJsonRpcTransportHandler } from "@a2a-js/sdk/compat/v0_3/server";
import {
  A2A_ERROR_CODE,
  A2AError,
  JsonRpcTransportError,
  PushNotificationNotSupportedError,
  RequestMalformedError,
  TaskNotFoundError,
  UnsupportedOperationError,
  VersionNotSupportedError,
} from "@a2a-js/sdk/errors";
import { type A2ARequestHandler, JsonRpcTransportHandler, ServerCallContext } from "@a2a-js/sdk/server";
import { ERROR_KINDS, TaskbayError } from "@/lib/platform/errors";
import { isObject, type JsonObject } from "@/lib/platform/json";
import { field, textField } from "@/lib/platform/loose-json";
import { toProblem } from "@/lib/platform/problem";
import type { Client } from "./client";
import { listTasks } from "./list-tasks";
import { cancelTask, getTask, sendMessage, sendMessageStream, subscribe } from "./methods";

/** JSON-RPC in A2A 1.0 and 0.3. The SDK translates both, and a method's name says which one is spoken. */

export const isStreaming = (call: unknown): boolean =>
  ["SendStreamingMessage", "SubscribeToTask", "message/stream", "tasks/resubscribe"].includes(methodOf(call));

const methodOf = (call: unknown): string => textField(call, "method") ?? "";

/** One answer, or each of a stream. It throws what `errorAnswer` can write. */
export async function* answersTo(
  client: Client,
  call: unknown,
  version: string | null,
): AsyncGenerator<object> {
  if (!isObject(call) || call.jsonrpc !== "2.0" || !methodOf(call))
    throw rpcError(A2A_ERROR_CODE.INVALID_REQUEST, "Send one JSON-RPC 2.0 request, with a method.");
  if (version && !/^(1\.0|0\.3)(\.\d+)?$/.test(version))
    throw new VersionNotSupportedError("This gateway speaks A2A 1.0 and 0.3.");
  const isLegacy = isLegacyJsonRpcMethod(call.method);
  if (!isLegacy && !isV1JsonRpcMethod(call.method))
    throw rpcError(A2A_ERROR_CODE.METHOD_NOT_FOUND, "Neither A2A 1.0 nor 0.3 has this method.");

  // The SDK would pass any error's message on to the client.
  let failure: unknown;
  const handler = handlerFor(client, (error) => Promise.reject((failure = error)));
  const answer = await (isLegacy
    ? new LegacyJsonRpcTransportHandler(handler).handle(blockingByDefault(call), new ServerCallContext())
    : new JsonRpcTransportHandler(handler).handle(call, new ServerCallContext()));
  if (Symbol.asyncIterator in answer) for await (const event of answer) yield markFinal(event);
  else if (!field(answer, "error")) yield answer;
  else throw failure ?? new RequestMalformedError(textField(field(answer, "error"), "message"));
}

function handlerFor(client: Client, fail: (error: unknown) => Promise<never>): A2ARequestHandler {
  const method =
    <Request, Result>(run: (client: Client, request: Request) => Promise<Result>) =>
    (request: Request): Promise<Result> =>
      run(client, request).catch(fail);
  const refusePush = (): Promise<never> => fail(new PushNotificationNotSupportedError());
  return {
    sendMessage: method(sendMessage),
    getTask: method(getTask),
    cancelTask: method(cancelTask),
    listTasks: method(({ actor }, request) => listTasks(actor, request)),
    sendMessageStream: (request) => sendMessageStream(client, request),
    resubscribe: (request) => subscribe(client, request),
    createTaskPushNotificationConfig: refusePush,
    getTaskPushNotificationConfig: refusePush,
    listTaskPushNotificationConfigs: refusePush,
    deleteTaskPushNotificationConfig: refusePush,
    getAuthenticatedExtendedAgentCard: () =>
      fail(new UnsupportedOperationError("This gateway has no extended card.")),
    // The SDK asks only in order to learn this.
    getAgentCard: async () => AgentCard.fromJSON({ capabilities: { streaming: true } }),
  };
}

/** As 0.3's own servers do. The SDK's translation does not block once there is any configuration. */
function blockingByDefault(call: JsonObject): JsonObject {
  const { params } = call;
  if (!isObject(params) || !isObject(params.configuration)) return call;
  const blocking = params.configuration.blocking ?? true;
  return { ...call, params: { ...params, configuration: { ...params.configuration, blocking } } };
}

/** In 0.3 a stream's last status is `final`. The SDK says so only of a finished task. */
function markFinal(event: object): object {
  const result = field(event, "result");
  if (!isObject(result) || result.kind !== "status-update") return event;
  const final = !["submitted", "working"].includes(textField(result.status, "state") ?? "");
  return { ...event, result: { ...result, final } };
}

export function rpcError(code: number, message: string): A2AError {
  return new JsonRpcTransportError({ jsonrpc: "2.0", id: null, error: { code, message } });
}

export function errorAnswer(call: unknown, error: unknown): object {
  const id = field(call, "id");
  const { mapToLegacyJSONRPCError: legacy } = LegacyJsonRpcTransportHandler;
  const write = isLegacyJsonRpcMethod(methodOf(call)) ? legacy : JsonRpcTransportHandler.mapToJSONRPCError;
  return {
    jsonrpc: "2.0",
    id: typeof id === "string" || typeof id === "number" ? id : null,
    error: write(inA2aTerms(error)),
  };
}

function inA2aTerms(error: unknown): A2AError {
  if (error instanceof A2AError) return error;
  const { code, detail: message } = toProblem(error);
  const about = { message, metadata: { code } };
  if (!(error instanceof TaskbayError) || code === "agent_failed") return new A2AError(about);
  switch (ERROR_KINDS[error.code]) {
    case "missing":
      return new TaskNotFoundError(about);
    case "malformed":
    case "impossible":
      return new RequestMalformedError(about);
    case "conflict":
    case "oversized":
      return new UnsupportedOperationError(about);
    default:
      return new A2AError(about);
  }
}
