import { ProtocolErrorCode, RELATED_TASK_META_KEY } from "@modelcontextprotocol/server";
import { TASKS_EXTENSION_ID } from "@modelcontextprotocol/server/ext/tasks";
import { type CallView, readRelayedCall, type RelayedCall, storeOutput, withdrawCall } from "@/lib/calls";
import { nullOn } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import { LIMITS } from "@/lib/platform/limits";
import { type Answer, mapResult, objectAt, withMeta } from "@/lib/protocols/mcp/messages";
import { type Client, type ClientRequest, sharesEra } from "../client";
import { invalidParams, Refusal } from "../errors";
import { passOn } from "../translate";
import { askServer } from "../upstream";
import { answerQuestion } from "./answer-question";
import { recordDelivery } from "./delivery";
import { awaitApproval } from "./hold";
import {
  awaitOutcome,
  endingOf,
  type Outcome,
  answerFrom,
  readOutcome,
  serverTaskIdOf,
  shortened,
  withoutOutcome,
} from "./outcome";
import { type Run, runCall } from "./run";
import { refusalOf, toolError, waitingAt } from "./words";

/**
 * A call as an MCP task, whose ID is the call's. Asking about it is how its client waits, so that is when an approved call
 * starts. If the server makes a task of the call too, these requests go on to that.
 */

const POLL_MS = 2000;

function taskOf({ isModern }: Client, call: CallView, status: string, more?: JsonObject): JsonObject {
  const times = { createdAt: call.createdAt, lastUpdatedAt: call.result?.reportedAt ?? call.createdAt };
  const keeping = isModern ? { ttlMs: null, pollIntervalMs: POLL_MS } : { ttl: null, pollInterval: POLL_MS };
  return { taskId: call.id, status, ...times, ...keeping, ...more };
}

const workingTask = (client: Client, call: CallView): JsonObject =>
  taskOf(client, call, "working", call.status === "pending" ? { statusMessage: waitingAt(call) } : {});

const relatedTo = ({ id }: CallView, holder?: JsonObject): JsonObject =>
  withMeta(holder, { [RELATED_TASK_META_KEY]: { taskId: id } });

/** Under a rule, a client that has the task and makes the same call again means a second one. An approval is kept for its result. */
export function newTask(asked: ClientRequest, call: CallView): Answer {
  const { client } = asked;
  if (!call.approvalId && call.status !== "denied") void recordDelivery(asked, call.id);
  const task = workingTask(client, call);
  return { result: client.isModern ? { resultType: "task", ...task } : { task } };
}

export function runAsTask(asked: ClientRequest, run: Run): void {
  const { client } = asked;
  const asTask = !client.isModern && sharesEra(client) && run.tool.takesTasks && { task: {} };
  void runCall(asked, { ...run, more: { ...run.more, ...asTask } });
}

async function findTask({ client, params }: ClientRequest): Promise<RelayedCall> {
  if (client.isModern && !objectAt(client.capabilities, "extensions", TASKS_EXTENSION_ID))
    throw new Refusal(
      ProtocolErrorCode.MissingRequiredClientCapability,
      "This needs the tasks extension.",
      400,
      {
        requiredCapabilities: { extensions: { [TASKS_EXTENSION_ID]: {} } },
      },
    );
  const found = await readRelayedCall(client.caller, String(params.taskId)).catch(nullOn("not_found"));
  if (!found) throw invalidParams("There is no such task.");
  return found;
}

/** The task after waiting up to `ms` for its approval, and starting it if that has come. */
async function advance(asked: ClientRequest, ms: number): Promise<RelayedCall> {
  const found = await findTask(asked);
  if (found.call.status !== "pending") return found;
  const { run } = await awaitApproval(asked, found.call, ms);
  if (run) runAsTask(asked, run);
  return findTask(asked);
}

/** Answers `tasks/get`. */
export async function getTask(asked: ClientRequest): Promise<Answer> {
  const { client } = asked;
  const { call, running, output } = await advance(asked, 0);
  const outcome = readOutcome(output);
  if (call.status === "pending" || (running && !outcome && !call.result))
    return { result: workingTask(client, call) };
  if (call.verdict === "withdrawn")
    return { result: taskOf(client, call, "cancelled", { statusMessage: refusalOf(call) }) };
  if (outcome?.round)
    return {
      result: taskOf(client, call, "input_required", {
        inputRequests: objectAt(outcome, "result", "inputRequests") ?? {},
      }),
    };
  if (outcome && serverTaskIdOf(outcome)) return askServerTask(asked, call, outcome);
  // A legacy client fetches the result by itself, unless this tells it that the task has failed.
  if (outcome && (client.isModern || endingOf(outcome) === "failed")) void recordDelivery(asked, call.id);
  const refusal = call.status === "denied" && toolError(refusalOf(call));
  return {
    result: endedTask(
      client,
      call,
      refusal || (outcome ? answerFrom(asked.client, call, outcome) : withoutOutcome(call)),
    ),
  };
}

/** A tool error fails a legacy task. A modern one has completed, with that error as its result. */
function endedTask(client: Client, call: CallView, answer: Answer): JsonObject {
  if ("error" in answer)
    return taskOf(client, call, "failed", {
      statusMessage: answer.error.message,
      ...(client.isModern && answer),
    });
  const { result } = answer;
  if (client.isModern)
    return taskOf(client, call, "completed", { result: { resultType: "complete", ...result } });
  const statusMessage = objectAt([result.content].flat()[0])?.text;
  return result.isError
    ? taskOf(client, call, "failed", { statusMessage })
    : taskOf(client, call, "completed");
}

/** Answers a legacy client's `tasks/result`, which waits for the end. */
export async function getTaskResult(asked: ClientRequest): Promise<Answer | null> {
  const { call } = await advance(asked, Infinity);
  if (call.status === "pending") return null;
  if (call.status === "denied") return { result: relatedTo(call, toolError(refusalOf(call)).result) };
  const { outcome, isStored } = await awaitOutcome(asked, call.id, Infinity);
  if (isStored && !serverTaskIdOf(outcome)) void recordDelivery(asked, call.id);
  const answer = serverTaskIdOf(outcome)
    ? await askServerTask(asked, call, outcome)
    : answerFrom(asked.client, call, outcome);
  return mapResult(answer, (result) => relatedTo(call, result));
}

/** Answers a modern client's `tasks/update`, which brings the input that the tool asked for. */
export async function updateTask(asked: ClientRequest): Promise<Answer> {
  const found = await findTask(asked);
  const outcome = readOutcome(found.output);
  if (outcome && serverTaskIdOf(outcome)) return askServerTask(asked, found.call, outcome);
  const run = await answerQuestion(asked, found);
  if (run) runAsTask(asked, run);
  return { result: {} };
}

/** Answers `tasks/cancel`. */
export async function cancelTask(asked: ClientRequest): Promise<Answer> {
  const { client } = asked;
  const { call, output } = await findTask(asked);
  const outcome = readOutcome(output);
  if (outcome && serverTaskIdOf(outcome)) return askServerTask(asked, call, outcome);
  const wasStopped =
    call.status === "pending" && (await withdrawCall(client.caller, call.id)).verdict === "withdrawn";
  if (client.isModern) return { result: {} };
  if (wasStopped) return { result: taskOf(client, call, "cancelled") };
  throw invalidParams("This task is running or has ended, so it cannot be cancelled.");
}

/** Passes a request on to the server's own task, and records the result when it comes by. */
async function askServerTask(asked: ClientRequest, call: CallView, handle: Outcome): Promise<Answer> {
  const { client, method, params, gone: signal } = asked;
  const forwarded = { taskId: serverTaskIdOf(handle), inputResponses: params.inputResponses };
  const answer = await askServer(client, method, forwarded, {
    signal,
    onMessage: (message) => passOn(asked, { ...message, params: relatedTo(call, message.params) }),
  });
  if ("error" in answer) return answer;
  const isCompleted = method === "tasks/get" && answer.result.status === "completed";
  const result = method === "tasks/result" ? answer.result : isCompleted && objectAt(answer.result, "result");
  const renamed = "taskId" in answer.result ? { ...answer.result, taskId: call.id } : answer.result;
  if (!result) return { result: renamed };
  const outcome = { result, edit: handle.edit };
  void recordDelivery(asked, call.id);
  await storeOutput(client.caller, call, endingOf(outcome), shortened(outcome, LIMITS.objectBytes));
  return isCompleted
    ? { result: { ...renamed, ...answerFrom(asked.client, call, outcome) } }
    : answerFrom(asked.client, call, outcome);
}
