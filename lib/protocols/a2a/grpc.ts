import { PassThrough, Readable } from "node:stream";
import * as sdk from "@a2a-js/sdk";
import { fromGrpcError } from "@a2a-js/sdk/errors/grpc";
import { A2AService } from "@a2a-js/sdk/server/grpc";
import {
  Client,
  credentials,
  Metadata,
  type MethodDefinition,
  type ServiceError,
  status,
} from "@grpc/grpc-js";
import { egressPolicy, NotSent, type Outbound } from "@/lib/platform/egress";
import { openGrpcChannel } from "@/lib/platform/egress-grpc";
import type { JsonObject } from "@/lib/platform/json";
import { LIMITS } from "@/lib/platform/limits";
import { tooLarge } from "@/lib/platform/read-text";
import type { Transport } from "@/lib/protocols/http/call-agent";
import type { Method } from "./encode-call";

/** gRPC, made to answer as HTTP+JSON does, so that credentials, redaction and reading have one path. */

interface Rpc {
  path: string;
  encode(params: JsonObject): Buffer;
  decode(bytes: Buffer): unknown;
}

function rpc<Request, Response>(
  { path, requestSerialize, responseDeserialize }: MethodDefinition<Request, Response>,
  request: { fromJSON(json: unknown): NoInfer<Request> },
  response: { toJSON(message: NoInfer<Response>): unknown },
): Rpc {
  return {
    path,
    encode: (params) => requestSerialize(request.fromJSON(params)),
    decode: (bytes) => response.toJSON(responseDeserialize(bytes)),
  };
}

const RPCS: Record<Method, Rpc> = {
  send: rpc(A2AService.sendMessage, sdk.SendMessageRequest, sdk.SendMessageResponse),
  stream: rpc(A2AService.sendStreamingMessage, sdk.SendMessageRequest, sdk.StreamResponse),
  get: rpc(A2AService.getTask, sdk.GetTaskRequest, sdk.Task),
  list: rpc(A2AService.listTasks, sdk.ListTasksRequest, sdk.ListTasksResponse),
  cancel: rpc(A2AService.cancelTask, sdk.CancelTaskRequest, sdk.Task),
  subscribe: rpc(A2AService.subscribeToTask, sdk.SubscribeToTaskRequest, sdk.StreamResponse),
  card: rpc(A2AService.getExtendedAgentCard, sdk.GetExtendedAgentCardRequest, sdk.AgentCard),
  register: rpc(
    A2AService.createTaskPushNotificationConfig,
    sdk.TaskPushNotificationConfig,
    sdk.TaskPushNotificationConfig,
  ),
  unregister: rpc(A2AService.deleteTaskPushNotificationConfig, sdk.DeleteTaskPushNotificationConfigRequest, {
    toJSON: () => ({}),
  }),
};

/** What a status stands for when the agent names no A2A error with it. */
const MEANINGS = new Map<status, { http?: number; code?: number }>([
  [status.UNAUTHENTICATED, { http: 401 }],
  [status.PERMISSION_DENIED, { http: 403 }],
  [status.RESOURCE_EXHAUSTED, { http: 429 }],
  [status.NOT_FOUND, { code: -32001 }],
  [status.UNIMPLEMENTED, { code: -32601 }],
  [status.INVALID_ARGUMENT, { code: -32602 }],
]);

export function overGrpc(method: Method, params: JsonObject): Transport {
  const { path, encode, decode } = RPCS[method];
  const request = encode(params);
  return async (outbound) => {
    const messages = exchange(outbound, path, request, decode);
    const { value: head } = await messages.next();
    async function* events(): AsyncGenerator<Uint8Array, void> {
      for (let reply = head; reply; reply = (await messages.next()).value) {
        const json = JSON.stringify(reply.json);
        yield Buffer.from(head?.http === 200 ? `data: ${json}\n\n` : json);
      }
    }
    const dump = async (): Promise<void> => void (await messages.return());
    return {
      url: outbound.url,
      status: head?.http ?? 200,
      contentType: "text/event-stream",
      retryAfterMs: 0,
      body: Object.assign(Readable.from(events()), { dump }),
    };
  };
}

interface GrpcResponse {
  http: number;
  json: unknown;
}

/** A unary call is a stream of one message on the wire, so one kind of call serves all methods. */
async function* exchange(
  outbound: Outbound,
  path: string,
  request: Buffer,
  decode: Rpc["decode"],
): AsyncGenerator<GrpcResponse, void> {
  const { headers, secretQuery, signal } = outbound;
  if (secretQuery) throw new NotSent("gRPC has no query to carry the API key. Send it in a header.", true);
  const metadata = new Metadata();
  try {
    for (const [name, value] of Object.entries(headers)) metadata.set(name, value);
  } catch {
    // The library's message would quote the value, which may be the credential.
    throw new NotSent("A header has a name or a character that gRPC cannot carry.", true);
  }
  const channel = await openGrpcChannel(egressPolicy(), outbound);
  const client = new Client(outbound.url, credentials.createInsecure(), { channelOverride: channel });
  const call = client.makeServerStreamRequest(path, (bytes: Buffer) => bytes, decode, request, metadata);
  const hangUp = (): void => call.cancel();
  signal.addEventListener("abort", hangUp);
  // Not left to the end of this generator, which a caller who wants only the first message never reaches.
  call.on("status", () => {
    signal.removeEventListener("abort", hangUp);
    channel.close();
  });
  // Read directly, the call would throw its error ahead of the messages that came before it.
  const messages = call.pipe(new PassThrough({ objectMode: true }));
  const errors: ServiceError[] = [];
  call.on("error", (error: ServiceError) => errors.push(error));
  try {
    for await (const json of messages) yield { http: 200, json };
    signal.throwIfAborted();
    yield* errors.map(replyTo);
  } finally {
    hangUp();
  }
}

function replyTo(error: ServiceError): GrpcResponse {
  const { code, details: message } = error;
  if (code === status.UNAVAILABLE || code === status.CANCELLED) throw new Error(message);
  const limit = /^(?:grpc: |server: )?received message larger than max \(\d+ vs\.? (\d+)\)/i.exec(
    message,
  )?.[1];
  if (Number(limit) === LIMITS.answerBytes) throw tooLarge(LIMITS.answerBytes);
  const { reason } = fromGrpcError(error);
  if (reason !== "INTERNAL_ERROR") return { http: 400, json: { error: { message, details: [{ reason }] } } };
  const meaning = MEANINGS.get(code);
  return { http: limit ? 413 : (meaning?.http ?? 500), json: { error: { message, code: meaning?.code } } };
}
