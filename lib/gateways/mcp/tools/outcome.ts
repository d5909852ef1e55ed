import { z } from "zod";
import { type CallView, pauseWhileRunning, readRelayedCall, type RunEnding } from "@/lib/calls";
import { objectSchema } from "@/lib/model/actions";
import { isObject } from "@/lib/platform/json";
import { stopping } from "@/lib/platform/stopping";
import { type Answer, objectAt } from "@/lib/protocols/mcp/messages";
import type { Client, ClientRequest } from "../client";
import { traitsOf } from "../known-clients";
import { ERASED, OUTCOME_UNKNOWN, STILL_RUNNING, toolError, tooLargeToKeep } from "./words";

/** What the server answered to a call. This is stored as the call's output. */
const outcomeSchema = z
  .union([
    z.object({ result: objectSchema }),
    z.object({ error: z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() }) }),
  ])
  .and(
    z.object({
      /** What a reviewer changed. */
      edit: z.string().optional(),
      /** Set when the tool asks for input. The client has to repeat it with its answer. */
      round: z.string().optional(),
    }),
  );
export type Outcome = Answer & { edit?: string; round?: string };

export function readOutcome(output: unknown): Outcome | null {
  return outcomeSchema.safeParse(output).data ?? null;
}

/** The server's own ID, if it goes on with the call as a task. */
export function serverTaskIdOf(answer: Answer): string | undefined {
  if (!("result" in answer)) return undefined;
  const { result } = answer;
  const legacyTask = "content" in result ? undefined : objectAt(result, "task");
  const taskId = (result.resultType === "task" ? result : legacyTask)?.taskId;
  return typeof taskId === "string" ? taskId : undefined;
}

export function endingOf(outcome: Outcome): RunEnding {
  if (outcome.round || serverTaskIdOf(outcome)) return "unfinished";
  return "error" in outcome || outcome.result.isError ? "failed" : "succeeded";
}

/** A client is given the call's ID in place of the server's own handles, so that it can go on only with its own calls. */
export function answerFrom(client: Client, { id }: CallView, outcome: Outcome, note?: string): Answer {
  const notes = [outcome.edit, note].filter((text) => text !== undefined);
  if ("error" in outcome)
    return { error: { ...outcome.error, message: [outcome.error.message, ...notes].join("\n") } };
  const { result, round } = outcome;
  if (round) return { result: { ...result, requestState: `${id}.${round}` } };
  if (serverTaskIdOf(outcome)) return { result: { ...result, taskId: id } };
  if (notes.length === 0) return { result };
  const content = [result.content ?? [], notes.map((text) => ({ type: "text", text }))].flat();
  const structure = traitsOf(client).showsOnlyStructure && result.structuredContent;
  if (structure === false || structure === undefined) return { result: { ...result, content } };
  const structuredContent = {
    ...(isObject(structure) ? structure : { result: structure }),
    taskbayNotes: notes,
  };
  return { result: { ...result, content, structuredContent } };
}

/** What is said of a call that has ended with no stored outcome. */
export const withoutOutcome = ({ redactedAt, result }: CallView): Answer =>
  toolError(redactedAt && result ? ERASED : OUTCOME_UNKNOWN);

/** For a call that another request has run, or is running. `isStored` is false when there is no outcome to give. */
export async function awaitOutcome(
  { client, gone }: ClientRequest,
  id: string,
  waitUntil: number,
): Promise<{ outcome: Outcome; isStored: boolean }> {
  for (let looks = 0; ; looks++) {
    const { call, running, output } = await readRelayedCall(client.caller, id);
    const outcome = readOutcome(output);
    if (outcome) return { outcome, isStored: true };
    if (!running || call.result) return { outcome: withoutOutcome(call), isStored: false };
    if (gone.aborted || stopping.aborted || Date.now() >= waitUntil)
      return { outcome: toolError(STILL_RUNNING), isStored: false };
    await pauseWhileRunning(looks);
  }
}

export function shortened(outcome: Outcome, maxBytes: number): Outcome {
  if (Buffer.byteLength(JSON.stringify(outcome)) <= maxBytes) return outcome;
  return { ...toolError(tooLargeToKeep(endingOf(outcome) === "succeeded")), edit: outcome.edit };
}
