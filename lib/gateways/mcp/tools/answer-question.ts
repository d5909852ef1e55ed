import { continueRun, type RelayedCall } from "@/lib/calls";
import { objectAt } from "@/lib/protocols/mcp/messages";
import type { ClientRequest } from "../client";
import { invalidParams } from "../errors";
import { unchangedTool } from "./hold";
import { readOutcome } from "./outcome";
import type { Run } from "./run";

/**
 * A modern tool that needs input ends its answer with a question, and is called again with the client's reply. That is the
 * same call, so it needs no second approval. Each question can be answered once. Null if this one has been.
 */
export async function answerQuestion(
  { client, params, gone }: ClientRequest,
  { call, output }: RelayedCall,
): Promise<Run | null> {
  const question = readOutcome(output);
  if (!question?.round) return null;
  const tool = await unchangedTool(client, call);
  if (!tool) throw invalidParams("The tool has changed since it asked. Make the call again from the start.");
  const allowed = gone.aborted ? null : await continueRun(client.caller, call, output);
  const more = {
    inputResponses: params.inputResponses,
    requestState: objectAt(question, "result")?.requestState,
  };
  return allowed && { call: allowed, tool, proposedArgs: allowed.proposedArgs, more };
}
