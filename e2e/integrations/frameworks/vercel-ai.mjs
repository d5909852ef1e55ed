import { MockLanguageModelV3 } from "ai/test";
import { PROPOSED } from "./refunds.mjs";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const answer = (part, unified) => ({ content: [part], finishReason: { unified }, usage, warnings: [] });
const answers = [
  answer(
    { type: "tool-call", toolCallId: "call_0", toolName: "refund", input: JSON.stringify(PROPOSED) },
    "tool-calls",
  ),
  answer({ type: "text", text: "done" }, "stop"),
];

export const model = new MockLanguageModelV3({ doGenerate: async () => answers.shift() });

export async function converse({ agent }, abortSignal) {
  await agent.generate({ prompt: "Refund the order", abortSignal });
  return model.doGenerateCalls[1].prompt.at(-1).content[0].output.value;
}
