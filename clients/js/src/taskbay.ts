import { messageOf, notAllowed, TaskbayError } from "./errors.js";
import { type HttpRequest, pause, send, unexpectedAnswer } from "./http.js";
import { canonicalArguments, isPlainObject, textOrNull } from "./json.js";
import { reportableOutput } from "./output.js";
import { readToken, readUrl } from "./settings.js";
import type { Approval, AskOptions, CallDetails, RequestOptions, ToolCall, WaitingCall } from "./types.js";

/** Below the 30 seconds after which many proxies close a silent connection. */
const POLL_SECONDS = 25;
const POLL_GAP_MS = 1000;

/** A wrong address should show soon, while a request that people are reviewing should survive an upgrade. */
const OUTAGE_SECONDS = { asking: 30, waiting: 300, other: 15 };

/** Taskbay would hang up in the middle of a much larger upload, which looks like an outage. */
const ARGUMENT_CHARACTERS = 4 * 1024 * 1024;

const SPENT =
  "Its approval was already used, so the call may have run before. Check that before asking again.";

/** Copies the call, so that every poll sends the same one whatever the program does to its objects meanwhile. */
function copyCall(call: ToolCall<object>): { fields: object; canonicalArgs: string } {
  const { tool, args, key, session, summary, context, location, definition, otherDefinitions } = call;
  const canonicalArgs = canonicalArguments(args);
  if (canonicalArgs.length > ARGUMENT_CHARACTERS)
    throw new TaskbayError("too_large", "It is too large. Taskbay takes up to 4 MiB of arguments.");
  try {
    const fields: object = JSON.parse(
      JSON.stringify({ tool, args, key, session, summary, context, location, definition, otherDefinitions }),
    );
    return { fields, canonicalArgs };
  } catch (error) {
    throw new TaskbayError("invalid_arguments", `Its context or definition is not JSON: ${messageOf(error)}`);
  }
}

/** An edit keeps the arguments an object. Whether it keeps their type is for the tool's own schema to check. */
const isArguments = <Args extends object>(value: unknown): value is Args => isPlainObject(value);

/** Asks Taskbay whether tools may run. */
export class Taskbay {
  readonly url: string;
  readonly #token: string;

  /** The defaults are the environment's TASKBAY_URL and TASKBAY_TOKEN. */
  constructor(settings: { url?: string | undefined; token?: string | undefined } = {}) {
    this.url = readUrl(settings.url);
    this.#token = readToken(settings.token);
  }

  /** Waits for the decision. Resolves only if the call is allowed, and otherwise throws a NotAllowedError. */
  async ask<Args extends object>(call: ToolCall<Args>, options: AskOptions = {}): Promise<Approval<Args>> {
    const { signal, onWaiting, outageSeconds } = options;
    // With the same value on every attempt, an approval whose answer was lost is answered again.
    const headers = { "idempotency-key": crypto.randomUUID() };
    let known: WaitingCall | undefined;
    try {
      const { fields, canonicalArgs } = copyCall(call);
      for (;;) {
        const nextPollAt = performance.now() + POLL_GAP_MS;
        // The first answer comes at once, so that the caller can say where the request waits.
        const waitSeconds = known ? POLL_SECONDS : 0;
        const { id, status, verdict, args, receipt, reason, approvalId, url } = await this.#send("POST", "", {
          headers,
          body: JSON.stringify({ ...fields, waitSeconds }),
          waitSeconds,
          signal,
          outageSeconds: outageSeconds ?? OUTAGE_SECONDS[known ? "waiting" : "asking"],
        });
        if (typeof id !== "string" || id === "") throw unexpectedAnswer(this.url);
        if (status === "allowed" && isArguments<Args>(args) && typeof receipt === "string" && receipt !== "")
          return { id, args, receipt, edited: canonicalArguments(args) !== canonicalArgs };

        const isNew = known?.id !== id;
        known = { id, approvalId: textOrNull(approvalId), url: textOrNull(url) };
        const refused = verdict === "changes_requested" ? "A reviewer asked for changes" : "It was denied";
        if (status === "denied")
          throw new TaskbayError("denied", `${refused}: ${reason || "no reason given."}`);
        if (status === "spent") throw new TaskbayError("spent", SPENT);
        if (status !== "pending") throw unexpectedAnswer(this.url);
        if (isNew) await onWaiting?.({ ...known });
        if (waitSeconds > 0) await pause(Math.max(0, nextPollAt - performance.now()), signal);
      }
    } catch (error) {
      throw error instanceof TaskbayError ? notAllowed(call.tool, error, known) : error;
    }
  }

  /** Asks, runs the tool with the approved arguments, and reports what it returned or threw. */
  async run<Args extends object, Result>(
    call: ToolCall<Args>,
    tool: (args: Args, approval: Approval<Args>) => Result,
    options?: AskOptions,
  ): Promise<Awaited<Result>> {
    const approval = await this.ask(call, options);
    try {
      const output = await tool(approval.args, approval);
      await this.report(approval.id, { ok: true, output });
      return output;
    } catch (error) {
      await this.report(approval.id, { ok: false, output: error });
      throw error;
    }
  }

  /** Wraps a tool, so that each call of it goes through `run`. */
  guard<Args extends object, Result>(
    name: string,
    tool: (args: Args, approval: Approval<Args>) => Result,
    options: Omit<CallDetails, "key"> & AskOptions = {},
  ): (args: Args) => Promise<Awaited<Result>> {
    const { session, summary, context, location, definition, otherDefinitions } = options;
    // It takes no second parameter: frameworks pass their own state there, which is not for reviewers to see.
    return (args) =>
      this.run(
        { tool: name, args, session, summary, context, location, definition, otherDefinitions },
        tool,
        options,
      );
  }

  /**
   * Records how an allowed call went, and resolves to whether that worked. It never throws, because the tool has
   * run by now, and an error here would look like its failure.
   */
  async report(
    id: string,
    result: { ok: boolean; output?: unknown },
    options?: RequestOptions,
  ): Promise<boolean> {
    const body = JSON.stringify({ ok: result.ok, output: reportableOutput(result.output) });
    return this.#send("POST", `/${encodeURIComponent(id)}/result`, { ...options, body }).then(
      () => true,
      () => false,
    );
  }

  /** Ends a call's open request or unused approval. */
  async withdraw(id: string, options?: RequestOptions): Promise<void> {
    await this.#send("POST", `/${encodeURIComponent(id)}/withdraw`, { ...options });
  }

  /** Throws a TaskbayError unless the address and the token work. It makes no call. */
  async check(options?: RequestOptions): Promise<void> {
    const { items } = await this.#send("GET", "?limit=1", { ...options });
    if (!Array.isArray(items)) throw unexpectedAnswer(this.url);
  }

  #send(
    method: HttpRequest["method"],
    path: string,
    request: RequestOptions & Pick<HttpRequest, "headers" | "body" | "waitSeconds">,
  ): Promise<Record<string, unknown>> {
    return send({
      ...request,
      method,
      url: `${this.url}/api/v1/calls${path}`,
      headers: {
        ...request.headers,
        authorization: `Bearer ${this.#token}`,
        ...(request.body && { "content-type": "application/json" }),
      },
      outageSeconds: request.outageSeconds ?? OUTAGE_SECONDS.other,
    });
  }
}
