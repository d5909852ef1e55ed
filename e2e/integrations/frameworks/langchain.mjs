import { AIMessage, fakeModel } from "langchain";
import { PROPOSED } from "./refunds.mjs";

export const model = fakeModel()
  .respondWithTools([{ id: "call_0", name: "refund", args: PROPOSED }])
  .respond(new AIMessage("done"));

export async function converse({ agent }, signal) {
  await agent.invoke({ messages: "Refund the order" }, { signal });
  return model.calls[1].messages.at(-1).content;
}
