import { createHash } from "node:crypto";
import { canonicalArguments, isPlainObject } from "../../json.js";
import { writeKeepingNumbers } from "./exact-json.js";
import type { ClientTraits } from "./known-clients.js";
import {
  errorReply,
  INTERNAL_ERROR,
  INVALID_PARAMS,
  isRequestId,
  type JsonObject,
  META_PREFIX,
  pickKeys,
  ProtocolError,
  type Reply,
} from "./protocol.js";
import { requireOnlyKeys } from "./read-message.js";

const PARAMS = ["name", "arguments", "_meta", "task", "inputResponses", "requestState"];
/** Reviewers do not see `_meta`, so only what the protocol defines in it goes to the server. */
const META_KEYS = ["progressToken", "traceparent", "tracestate", "baggage"];
/** Progress must rise. The wait uses steps so small that the tool's own figures can follow unchanged. */
const PROGRESS_STEP = 2 ** -20;

export function sendToClient(message: JsonObject): void {
  process.stdout.write(`${writeKeepingNumbers({ jsonrpc: "2.0", ...message })}\n`);
}

/** One `tools/call` request of the client. */
export class CallRequest {
  readonly id: unknown;
  readonly client: ClientTraits;
  readonly tool: string;
  readonly args: JsonObject;
  readonly meta: JsonObject;
  /** Set if the client wants a task in place of the result. */
  readonly task: unknown;
  /** Set if this answers an `input_required` result. */
  readonly input: { inputResponses: unknown; requestState: unknown } | undefined;
  /** A retry has a new ID, and is known by this. */
  readonly digest: string;
  /** Aborting it ends the wait for a decision. */
  readonly wait = new AbortController();
  #isCancelled = false;
  #progress = -Infinity;

  constructor(id: unknown, params: JsonObject, client: ClientTraits) {
    requireOnlyKeys(params, PARAMS, INVALID_PARAMS);
    const { name, _meta, task, inputResponses, requestState } = params;
    const args = params.arguments ?? {};
    if (typeof name !== "string" || !isPlainObject(args))
      throw new ProtocolError(INVALID_PARAMS, "A tool call needs a name, and its arguments as an object.");
    this.id = id;
    this.client = client;
    this.tool = name;
    this.args = args;
    this.meta = pickKeys(
      isPlainObject(_meta) ? _meta : {},
      (key) => META_KEYS.includes(key) || key.startsWith(META_PREFIX),
    );
    this.task = isPlainObject(task) ? pickKeys(task, (key) => key === "ttl") : undefined;
    const hasInput = (inputResponses ?? requestState ?? null) !== null;
    this.input = hasInput ? { inputResponses, requestState: requestState ?? undefined } : undefined;
    this.digest = createHash("sha256")
      .update(canonicalArguments({ name, args, asTask: !!this.task }))
      .digest("hex");
  }

  get isCancelled(): boolean {
    return this.#isCancelled;
  }

  cancel(): void {
    this.#isCancelled = true;
    this.wait.abort();
  }

  answer(reply: Reply): void {
    if (!this.#isCancelled) sendToClient({ id: this.id, ...reply });
  }

  /** A failure that the model can read. A client that wants a task would not take a tool's result. */
  toolError(text: string): Reply {
    if (this.task) return errorReply(INTERNAL_ERROR, text);
    const resultType = this.meta[`${META_PREFIX}protocolVersion`] ? "complete" : undefined;
    return { result: { resultType, content: [{ type: "text", text }], isError: true } };
  }

  sendProgress(params: JsonObject): void {
    const { progressToken } = this.meta;
    if (this.#isCancelled || !isRequestId(progressToken)) return;
    this.#progress = Math.max(Number(params.progress) || 0, this.#progress + PROGRESS_STEP);
    sendToClient({
      method: "notifications/progress",
      params: { ...params, progressToken, progress: this.#progress },
    });
  }
}
