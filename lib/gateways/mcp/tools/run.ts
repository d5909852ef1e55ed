import { LOG_LEVEL_META_KEY } from "@modelcontextprotocol/server";
import { newSecret } from "@/lib/access";
import { type CallView, holdRun, type RunEnding, storeOutput } from "@/lib/calls";
import { claimsReadOnly } from "@/lib/model/tool-definition";
import { nullIfSlowerThan, withTimeout } from "@/lib/platform/deadline";
import type { JsonObject } from "@/lib/platform/json";
import { LIMITS } from "@/lib/platform/limits";
import { logFailure, retryDuringOutage } from "@/lib/platform/outage";
import { stopping } from "@/lib/platform/stopping";
import { AgentFailure } from "@/lib/protocols/failure";
import type { OnMessage } from "@/lib/protocols/mcp/exchange";
import type { ListedTool } from "@/lib/protocols/mcp/list-tools";
import { objectAt } from "@/lib/protocols/mcp/messages";
import { encodeHeader, mirroredArguments } from "@/lib/protocols/mcp/mirrored-headers";
import type { ClientRequest } from "../client";
import { Refusal, toRpcError } from "../errors";
import { reachesModernServer, refusalIn, sendToServer } from "../upstream";
import { recordDelivery, recordLater } from "./delivery";
import { endingOf, type Outcome, shortened } from "./outcome";
import { describeEdit, OUTCOME_UNKNOWN, toolError } from "./words";

/** The one place where a tool is called. */

const LONGEST_RUN_MS = 60 * 60_000;
/** A client is not kept from its result by a database that is down. */
const STORE_WAIT_MS = 2000;

export interface Run {
  /** As it was handed out: with the allowed arguments and a receipt. */
  call: CallView;
  tool: ListedTool;
  proposedArgs: JsonObject;
  /** The parameters that make it a task at the server, or answer the tool's question. */
  more?: JsonObject;
  /** Missing when the client will fetch the outcome later, as that of a task. */
  onMessage?: OnMessage;
}

const canRepeat = ({ call, tool }: Run): boolean => claimsReadOnly(tool.definition) && !call.approvalId;

/** It runs to its end even if the client leaves, so that a retry can get the outcome. It never throws. */
export async function runCall(asked: ClientRequest, run: Run): Promise<Outcome> {
  const { call } = run;
  const release = holdRun(call.id);
  const sending = send(asked, run);
  const stored = sending
    .then(async ({ outcome, ending }) => {
      const isAwaited = !!run.onMessage && !asked.gone.aborted && ending !== "unfinished";
      const kept = shortened(outcome, isAwaited ? LIMITS.callOutputBytes : LIMITS.objectBytes);
      if (ending)
        await retryDuringOutage(() => storeOutput(asked.client.caller, call, ending, kept), stopping);
    })
    .catch((error: unknown) => logFailure(error, "could not store the result of a call"));
  // The lease outlasts the delivery, or a second call that is meant would be taken for a retry.
  const delivery = sending.then(({ ending }) =>
    ending && run.onMessage && (run.more || !canRepeat(run)) ? recordDelivery(asked, call.id) : null,
  );
  void recordLater(release, Promise.all([stored, delivery, asked.delivered]));
  const { outcome } = await sending;
  await nullIfSlowerThan(stored, STORE_WAIT_MS);
  return outcome;
}

/** The ending is null when it is unknown. Of the client's own request, only what asks for progress and logs is sent. */
async function send(
  { client, params }: ClientRequest,
  run: Run,
): Promise<{ outcome: Outcome; ending: RunEnding | null }> {
  const {
    call,
    tool: { definition },
    proposedArgs,
    more,
    onMessage,
  } = run;
  const { args = {}, receipt } = call;
  const { progressToken, [LOG_LEVEL_META_KEY]: logLevel } = (onMessage && objectAt(params, "_meta")) ?? {};
  const _meta = {
    progressToken,
    [LOG_LEVEL_META_KEY]: client.isModern ? logLevel : undefined,
    "taskbay/receipt": receipt,
  };
  const mirrored = reachesModernServer(client) ? mirroredArguments(definition.inputSchema, args) : [];
  const headers = Object.fromEntries(mirrored.map(([name, value]) => [name, encodeHeader(value)]));
  const freshConnection = !claimsReadOnly(definition);
  try {
    const answer = await withTimeout(LONGEST_RUN_MS, undefined, (signal) =>
      sendToServer(
        client,
        "tools/call",
        { ...more, name: call.tool, arguments: args, _meta },
        { signal, headers, onMessage, freshConnection },
      ),
    );
    const asks = "result" in answer && answer.result.resultType === "input_required";
    const outcome = {
      ...answer,
      edit: call.edited ? describeEdit(proposedArgs, args) : undefined,
      round: asks ? newSecret() : undefined,
    };
    return { outcome, ending: endingOf(outcome) };
  } catch (error) {
    // A tool that has asked a question has begun, whatever becomes of the answer.
    const ending = more && "inputResponses" in more ? "failed" : "not_run";
    const refusal = refusalIn(error);
    if (refusal) return { outcome: refusal, ending };
    const { message } = toRpcError(error);
    const didNotRun =
      error instanceof Refusal || (error instanceof AgentFailure && error.outcome !== "unknown");
    if (didNotRun)
      return { outcome: toolError(`This call was allowed, but did not run. ${message}`), ending };
    return { outcome: toolError(canRepeat(run) ? message : OUTCOME_UNKNOWN), ending: null };
  }
}
