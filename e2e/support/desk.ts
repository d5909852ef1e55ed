import { randomUUID } from "node:crypto";
import { adkPause, extensionPause, formPause } from "./pauses";
import { says, task } from "./wire";

/** What a task comes to, by the first word of its first message. Any other word gets a question. */
const FATES = {
  Approve: (text) => [
    "INPUT_REQUIRED",
    extensionPause({ title: text, risk: text.includes("risky") ? "high" : "low" }),
  ],
  Confirm: () => ["INPUT_REQUIRED", adkPause()],
  Fill: () => ["INPUT_REQUIRED", formPause()],
  Connect: () => ["AUTH_REQUIRED", { message: says("s1", "Sign in to the archive.") }],
  Run: () => ["WORKING"],
  Finish: (text) => ["COMPLETED", { text }],
  Break: () => ["FAILED"],
};

/**
 * Lets a scripted agent run many tasks by itself. Any reply completes a task, except "Again", which gets another
 * question. A first message "Drop …" loses its connection, and "Refuse …" is refused.
 */
export function runDesk(agent) {
  const tasks = new Map();
  const put = (id, state, more) => tasks.set(id, task(state, { id, contextId: id, ...more })).get(id);
  const question = () => ["INPUT_REQUIRED", { message: says(randomUUID(), "Which region?") }];

  agent.on.send = (call) => {
    const { taskId, parts } = call.message;
    const text = parts[0].text ?? "";
    const [word] = text.split(" ");
    if (word === "Drop") return call.drop();
    if (word === "Refuse") return call.refuse(-32005);
    const fate = taskId && word !== "Again" ? ["COMPLETED"] : (FATES[word] ?? question)(text);
    const answer = { task: put(taskId ?? randomUUID(), ...fate) };
    return agent.card.streaming ? call.stream(answer).end() : call.answer(answer);
  };
  agent.on.get = (call) =>
    tasks.has(call.params.id) ? call.answer(tasks.get(call.params.id)) : call.refuse(-32001);
  agent.on.cancel = (call) => call.answer(put(call.params.id, "CANCELED"));
  return Object.assign(agent, { tasks });
}
