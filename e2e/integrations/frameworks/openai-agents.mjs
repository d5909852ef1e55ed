import { Runner } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { PROPOSED } from "./refunds.mjs";

export const model = new ScriptedModel([
  [functionCall("refund", PROPOSED, { callId: "call_0" })],
  [assistantMessage("done")],
]);

export async function converse({ agent }, signal) {
  await new Runner({ tracingDisabled: true }).run(agent, "Refund the order", { signal });
  return model.calls[1].request.input.at(-1).output.text;
}
