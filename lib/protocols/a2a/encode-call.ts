import * as sdk from "@a2a-js/sdk";
import { JsonRpcTransportFactory, RestTransportFactory, type Transport } from "@a2a-js/sdk/client";
import type { Outbound } from "@/lib/platform/egress";
import type { JsonObject } from "@/lib/platform/json";
import type { Route } from "./card";

export type Method =
  "send" | "stream" | "get" | "list" | "cancel" | "subscribe" | "card" | "register" | "unregister";
export type EncodedCall = Pick<Outbound, "url" | "method" | "headers" | "body">;

const CALLS: Record<Method, (transport: Transport, params: JsonObject) => Promise<unknown>> = {
  send: (transport, params) => transport.sendMessage(sdk.SendMessageRequest.fromJSON(params)),
  stream: (transport, params) => transport.sendMessageStream(sdk.SendMessageRequest.fromJSON(params)).next(),
  get: (transport, params) => transport.getTask(sdk.GetTaskRequest.fromJSON(params)),
  list: (transport, params) => transport.listTasks(sdk.ListTasksRequest.fromJSON(params)),
  cancel: (transport, params) => transport.cancelTask(sdk.CancelTaskRequest.fromJSON(params)),
  subscribe: (transport, params) =>
    transport.resubscribeTask(sdk.SubscribeToTaskRequest.fromJSON(params)).next(),
  card: (transport, params) =>
    transport.getExtendedAgentCard(sdk.GetExtendedAgentCardRequest.fromJSON(params)),
  register: (transport, params) =>
    transport.createTaskPushNotificationConfig(sdk.TaskPushNotificationConfig.fromJSON(params)),
  unregister: (transport, params) =>
    transport.deleteTaskPushNotificationConfig(sdk.DeleteTaskPushNotificationConfigRequest.fromJSON(params)),
};

/**
 * Turns a 1.0 call into the HTTP request for the route's version and binding.
 *
 * The SDK knows how to write all four, but offers that only through transports that also read the answer,
 * too strictly for real agents. So it gets a `fetch` that takes the request and never answers.
 */
export function encodeCall(route: Route, method: Method, params: JsonObject): Promise<EncodedCall> {
  return new Promise((resolve, reject) => {
    const fetchImpl: typeof fetch = (url, init) => {
      const body = typeof init?.body === "string" ? init.body : undefined;
      const whole = method === "register" && route.version === "0.3" && route.binding === "HTTP+JSON";
      resolve({
        url: String(url),
        method: init?.method === "POST" || init?.method === "DELETE" ? init.method : "GET",
        headers: Object.fromEntries(new Headers(init?.headers)),
        body: whole && body ? asCreateRequest(body, params) : body,
      });
      return new Promise(() => {});
    };
    const Factory = route.binding === "JSONRPC" ? JsonRpcTransportFactory : RestTransportFactory;
    const card = sdk.AgentCard.fromJSON({
      supportedInterfaces: [
        { url: route.url, protocolBinding: route.binding, protocolVersion: route.version },
      ],
    });
    new Factory({ fetchImpl, legacyCompat: { enabled: true } })
      .create(route.url, card)
      .then((transport) => CALLS[method](transport, params))
      .catch(reject);
  });
}

/** The SDK writes the bare config, as the 0.3 specification says. The SDK's own 0.3 server wants the whole request. */
function asCreateRequest(config: string, { taskId, id }: JsonObject): string {
  return JSON.stringify({ parent: `tasks/${String(taskId)}`, configId: id, config: JSON.parse(config) });
}
