import { TASKS_EXTENSION_ID } from "@modelcontextprotocol/server/ext/tasks";
import { askToRelay, type CallView, readRelayedCall } from "@/lib/calls";
import { ERROR_KINDS, nullOn, TaskbayError } from "@/lib/platform/errors";
import { digestOf } from "@/lib/platform/ids";
import { isObject, type JsonObject } from "@/lib/platform/json";
import type { OnMessage } from "@/lib/protocols/mcp/exchange";
import { type Answer, objectAt } from "@/lib/protocols/mcp/messages";
import { mirroredArguments } from "@/lib/protocols/mcp/mirrored-headers";
import type { ClientRequest } from "../client";
import { invalidParams, Refusal, toRpcError } from "../errors";
import { requireHeader } from "../read-messages";
import { passOn } from "../translate";
import { answerQuestion } from "./answer-question";
import { recordDelivery } from "./delivery";
import { findTool } from "./find-tool";
import { awaitApproval, holdMsOf, runWaitEnd } from "./hold";
import { awaitOutcome, answerFrom, readOutcome } from "./outcome";
import { type Run, runCall } from "./run";
import { newTask, runAsTask } from "./tasks";
import { NOT_RUN_AGAIN, refusalOf, stillWaits, toolError, unknownTool, waitingAt } from "./words";

/** Answers `tools/call`. Whatever goes wrong on the way is a tool error, which clients show to their model. */
export async function callTool(asked: ClientRequest): Promise<Answer> {
  const { name, requestState, task } = asked.params;
  const args = asked.params.arguments ?? {};
  if (typeof name !== "string" || !isObject(args))
    throw invalidParams("A call needs a `name`, and its `arguments` must be an object.");
  const wantsTask = !asked.client.isModern && isObject(task);
  try {
    if (requestState !== undefined) return await continueCall(asked, name, args, String(requestState));
    return await startCall(asked, name, args, wantsTask);
  } catch (error) {
    if (error instanceof Refusal || wantsTask) throw error;
    const isLasting = error instanceof TaskbayError && ERROR_KINDS[error.code] !== "unavailable";
    const advice = isLasting ? "" : " It is safe to make the same call again.";
    return toolError(`Taskbay could not deal with this call. ${toRpcError(error).message}${advice}`);
  }
}

async function startCall(
  asked: ClientRequest,
  name: string,
  args: JsonObject,
  wantsTask: boolean,
): Promise<Answer> {
  const { client, gone } = asked;
  const [holdEnd, waitUntil] = [Date.now() + holdMsOf(client), runWaitEnd(client)];
  const tool = await findTool(client, name);
  if (!tool && wantsTask) throw invalidParams("This server has no such tool.");
  if (!tool) return unknownTool(name);
  const { definition } = tool;
  for (const [header, value] of mirroredArguments(definition.inputSchema, args))
    requireHeader(client.http.headers, header, value, client.isModern);

  const clientName = client.clientInfo?.name;
  const context = typeof clientName === "string" ? { "MCP client": clientName.slice(0, 200) } : undefined;
  const call = await askToRelay(
    client.caller,
    { tool: name, args, definition, context, session: client.session?.id },
    gone,
    waitUntil,
  );
  const run = call.status === "allowed" ? { call, tool, proposedArgs: args } : undefined;
  const takesTask =
    client.isModern &&
    objectAt(client.capabilities, "extensions", TASKS_EXTENSION_ID) &&
    call.status === "pending";
  if (wantsTask || takesTask) {
    if (run) runAsTask(asked, run);
    return newTask(asked, call);
  }
  asked.bookmarkCall(call.id);
  if (call.status !== "pending") return finish(asked, { call, run }, { waitUntil });

  const progress = reportWaiting(asked, call);
  const decided = await awaitApproval(asked, call, holdEnd - Date.now()).finally(progress.stop);
  return finish(asked, decided, { progressSoFar: progress.count(), waitUntil });
}

async function finish(
  asked: ClientRequest,
  { call, run }: { call: CallView; run?: Run },
  { progressSoFar = 0, waitUntil = runWaitEnd(asked.client) } = {},
): Promise<Answer> {
  if (run)
    return answerFrom(
      asked.client,
      call,
      await runCall(asked, { ...run, onMessage: relayTo(asked, progressSoFar) }),
    );
  if (call.status === "pending") return stillWaits(call);
  if (call.status === "denied") return toolError(refusalOf(call));
  const { outcome, isStored } = await awaitOutcome(asked, call.id, waitUntil);
  if (!isStored) return outcome;
  void recordDelivery(asked, call.id);
  return answerFrom(asked.client, call, outcome, NOT_RUN_AGAIN);
}

/**
 * An SDK also reconnects for a client that has long given up. So this takes no approval, and a result that it gives is
 * still there for the same call made again.
 */
export async function resumeCall(asked: ClientRequest, id: string): Promise<Answer> {
  asked.bookmarkCall(id);
  const { call } = await readRelayedCall(asked.client.caller, id);
  if (call.status !== "spent") return finish(asked, { call });
  return answerFrom(asked.client, call, (await awaitOutcome(asked, id, runWaitEnd(asked.client))).outcome);
}

/** `state` is what `answerFrom` gave the client along with the tool's question. */
async function continueCall(
  asked: ClientRequest,
  name: string,
  args: JsonObject,
  state: string,
): Promise<Answer> {
  const [id = "", round] = state.split(".");
  const found = await readRelayedCall(asked.client.caller, id).catch(nullOn("not_found"));
  const isThisCall =
    found?.call.status === "spent" && found.call.tool === name && found.call.argsDigest === digestOf(args);
  const run =
    isThisCall && readOutcome(found.output)?.round === round && (await answerQuestion(asked, found));
  if (run) return finish(asked, { call: run.call, run });
  // The client answered before, and missed what came of that.
  if (isThisCall && (await readRelayedCall(asked.client.caller, id)).resultOwed) return finish(asked, found);
  throw invalidParams(
    "This `requestState` is not one for this call, or has been used or is too old. Make the call again without it.",
  );
}

const PROGRESS_MS = 10_000;

function reportWaiting(
  { params, notify, keepAlive }: ClientRequest,
  call: CallView,
): { count(): number; stop(): void } {
  const progressToken = objectAt(params, "_meta")?.progressToken;
  let count = 0;
  const report = (): void => {
    if (progressToken === undefined) return keepAlive();
    notify({
      jsonrpc: "2.0",
      method: "notifications/progress",
      params: { progressToken, progress: count++, message: waitingAt(call) },
    });
  };
  report();
  const timer = setInterval(report, PROGRESS_MS).unref();
  return { count: () => count, stop: () => clearInterval(timer) };
}

/** Progress must rise, so the tool's own goes on from what was reported while the call waited. */
function relayTo(asked: ClientRequest, progressSoFar: number): OnMessage {
  return (message) => {
    if (message.method !== "notifications/progress") return passOn(asked, message);
    const raised = (name: string): unknown => {
      const value = message.params?.[name];
      return typeof value === "number" ? value + progressSoFar : value;
    };
    return passOn(asked, {
      ...message,
      params: { ...message.params, progress: raised("progress"), total: raised("total") },
    });
  };
}
