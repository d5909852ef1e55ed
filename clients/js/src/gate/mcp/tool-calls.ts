import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { messageOf, NotAllowedError } from "../../errors.js";
import { parseObject } from "../../json.js";
import { field } from "../field.js";
import type { ApprovedCall, Approver } from "./approver.js";
import type { CallRequest } from "./call-request.js";
import { errorReply, type JsonObject, ProtocolError, type Reply } from "./protocol.js";
import { replyIn, withNote } from "./replies.js";
import type { ServerTasks } from "./server-tasks.js";
import type { Server } from "./server.js";
import type { ToolList } from "./tool-list.js";
import { RETRY_MS, type UnansweredCalls } from "./unanswered-calls.js";

/** A cancellation can cross the result on its way, and the client then throws the result away. */
const LATE_CANCEL_MS = 5000;

const NOT_REPEATED =
  "This is the result of the same call made earlier, which was interrupted. It was not run again. Making the call once more would run it anew.";
const outcomeUnknown = (tool: string): string =>
  `The server stopped during a call to ${tool} with these arguments, so it may have run. It was not run again. Check its effect before making the call once more.`;

/** A call that has gone to the server. */
interface Run {
  /** The latest request for it. */
  request: CallRequest;
  /** The one that the server was given, until it replies. */
  progressToken: unknown;
  /** Null if the server stopped first. */
  reply: Promise<Reply | null>;
  file: string;
}

/** An approved call for which the server wants input from the client. */
interface AwaitingInput {
  call: ApprovedCall;
  digest: string;
  requestState: unknown;
}

interface Parts {
  server: Server;
  tools: ToolList;
  approver: Approver;
  tasks: ServerTasks;
  unanswered: UnansweredCalls;
}

/** Takes each `tools/call` from the client's request to its answer. */
export class ToolCalls {
  readonly #parts: Parts;
  readonly #requests = new Set<CallRequest>();
  readonly #runs = new Set<Run>();
  readonly #awaitingInput = new Set<AwaitingInput>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async handle(request: CallRequest, waitSeconds: number): Promise<void> {
    this.#requests.add(request);
    try {
      await this.#answer(request, waitSeconds);
    } catch (error) {
      const prefix = error instanceof NotAllowedError ? "" : `The call to ${request.tool} was not run. `;
      const text = prefix + messageOf(error);
      request.answer(error instanceof ProtocolError ? errorReply(error.code, text) : request.toolError(text));
    }
    setTimeout(() => this.#requests.delete(request), LATE_CANCEL_MS);
  }

  /** Returns whether the ID is a tool call's. A server that was told to cancel would keep back the result. */
  cancel(id: unknown): boolean {
    const named = [...this.#requests].filter((request) => request.id === id);
    for (const request of named) request.cancel();
    return named.length > 0;
  }

  cancelAll(): void {
    for (const request of this.#requests) request.cancel();
  }

  /** Returns whether the server's progress is that of a running call. */
  passOnProgress(params: JsonObject): boolean {
    const { progressToken } = params;
    const run =
      progressToken !== undefined && [...this.#runs].findLast((run) => run.progressToken === progressToken);
    if (run) run.request.sendProgress(params);
    return !!run;
  }

  async #answer(request: CallRequest, waitSeconds: number): Promise<void> {
    const { approver, tools, unanswered } = this.#parts;
    const { tool, digest, input } = request;
    const continued = [...this.#awaitingInput].find(
      (awaiting) => input && awaiting.digest === digest && awaiting.requestState === input.requestState,
    );
    if (continued) {
      this.#awaitingInput.delete(continued);
      return this.#run(request, continued.call);
    }

    const missed = [...this.#runs].find((run) => run.request.isCancelled && run.request.digest === digest);
    if (missed) return this.#deliver(missed, request, NOT_REPEATED);
    const left = await unanswered.take(digest, request.wait.signal);
    if (left !== undefined) {
      const isWhole = Object.keys(parseObject(left)).length > 0;
      const reply = Promise.resolve(isWhole ? replyIn(left) : null);
      const run = { request, progressToken: undefined, reply, file: unanswered.add(digest) };
      return this.#deliver(run, request, NOT_REPEATED);
    }

    // Reviewers would not see the input, and a server's state can stand for another call.
    if (input)
      throw new Error(
        `No approved call to ${tool} is waiting for this input. Make the call again from the start.`,
      );
    return this.#run(request, await approver.approve(request, tools, waitSeconds));
  }

  async #run(request: CallRequest, call: ApprovedCall): Promise<void> {
    const { server, tools, approver, unanswered } = this.#parts;
    const { tool, meta, task, input, digest } = request;
    try {
      if (!isDeepStrictEqual(await tools.definitionOf(tool, meta), call.definition))
        throw new Error("The server changed the tool while the call waited. Make the call again.");
      if (request.isCancelled) throw new Error("The client had stopped waiting.");
      if (!server.takesInput) throw new Error("The server has stopped.");
    } catch (error) {
      approver.report(call.approval, false, `It was not ${input ? "continued" : "run"}. ${messageOf(error)}`);
      throw error;
    }

    const file = unanswered.add(digest);
    const _meta = Object.keys(meta).length > 0 ? meta : undefined;
    const reply = server
      .request("tools/call", { name: tool, arguments: call.approval.args, _meta, task, ...input })
      .then((line) => (line === null ? null : this.#readReply(call, digest, replyIn(line))));
    return this.#deliver({ request, progressToken: meta.progressToken, reply, file }, request);
  }

  #readReply(call: ApprovedCall, digest: string, reply: Reply): Reply {
    if (field(reply.result, "resultType") !== "input_required")
      return this.#parts.tasks.follow(call, reply) ? reply : this.#parts.approver.finish(call, reply);
    const awaiting = { call, digest, requestState: field(reply.result, "requestState") ?? undefined };
    this.#awaitingInput.add(awaiting);
    setTimeout(() => this.#awaitingInput.delete(awaiting), RETRY_MS);
    return reply;
  }

  async #deliver(run: Run, request: CallRequest, note?: string): Promise<void> {
    const { unanswered } = this.#parts;
    run.request = request;
    this.#runs.add(run);
    const markAbandoned = (): void => unanswered.markAbandoned(run.file);
    request.wait.signal.addEventListener("abort", markAbandoned);
    const reply = await run.reply;
    request.wait.signal.removeEventListener("abort", markAbandoned);
    run.progressToken = undefined;
    if (run.request !== request) return;
    if (!reply) request.answer(request.toolError(outcomeUnknown(request.tool)));
    else request.answer(note ? withNote(reply, note, request.client) : reply);
    if (request.isCancelled) unanswered.keepReply(run.file, reply ?? {});
    else unanswered.remove(run.file);
    void this.#forgetLater(run, request);
  }

  async #forgetLater(run: Run, request: CallRequest): Promise<void> {
    await sleep(LATE_CANCEL_MS);
    if (request.isCancelled && run.request === request) await sleep(RETRY_MS);
    if (run.request !== request) return;
    this.#runs.delete(run);
    this.#parts.unanswered.remove(run.file);
  }
}
