import assert from "node:assert/strict";
import { runDesk } from "../../../e2e/support/desk";
import { eventually, ScriptedAgent } from "../../../e2e/support/scripted-agent";

const claim = (api, id) => api("POST", `/tasks/${id}/claim`, {});
const due = (dueAt) => (api, id) => api("PUT", `/tasks/${id}/due`, { dueAt });
const snooze = (api, id) => api("PUT", `/tasks/${id}/snooze`, { until: "in 3 days" });
const reply = (api, id) => api("POST", `/tasks/${id}/messages`, { parts: [{ text: "Europe" }] });
const cancel = (api, id) => api("POST", `/tasks/${id}/cancel`, {});

async function approve(api, id) {
  const [{ id: request, revision, digest }] = (await api("GET", `/approvals?taskId=${id}`)).items;
  await api("POST", `/approvals/${request}/decisions`, { outcome: "approve", revision, digest });
}

/**
 * The lives that a task can have: its first word to the desk, what it then waits for, and what a person does about it.
 * The weights say how many in a hundred are like it, of tasks that are `over`, `current` or `forgotten`.
 */
export const MODELS = {
  completed: { word: "Finish", ends: "COMPLETED", over: 72 },
  failed: { word: "Break", ends: "FAILED", over: 4 },
  canceled: { word: "Plan", kind: "question", steps: [cancel], ends: "CANCELED", over: 2 },
  answered: {
    word: "Plan",
    kind: "question",
    steps: [claim, due("in 2 days"), reply],
    ends: "COMPLETED",
    over: 12,
  },
  approved: { word: "Approve", kind: "approval", steps: [approve], ends: "COMPLETED", over: 10 },
  running: { word: "Run", current: 35, forgotten: 10 },
  asking: { word: "Plan", kind: "question", current: 20, forgotten: 50 },
  claimed: { word: "Plan", kind: "question", steps: [claim, due("in 2 days")], current: 12, forgotten: 15 },
  late: { word: "Plan", kind: "question", steps: [due("yesterday")], current: 8, forgotten: 5 },
  snoozed: { word: "Plan", kind: "question", steps: [snooze], current: 4 },
  approving: { word: "Approve", kind: "approval", current: 15 },
  signing: { word: "Connect", kind: "sign_in", current: 3, forgotten: 10 },
  refused: { word: "Refuse", kind: "failed", current: 3, forgotten: 10 },
};

/** Has the product live each of them once. Gives the tasks' IDs by model. */
export async function liveModels({ api }) {
  const desk = runDesk(await new ScriptedAgent({ streaming: false, name: "Desk" }).start());
  try {
    const { id: agentId } = await api("POST", "/agents", { cardUrl: desk.cardUrl });
    const live = async ([name, { word, kind = null, steps = [], ends }]) => {
      const { taskId } = (await api("POST", "/tasks", { agentId, parts: [{ text: `${word} it` }] })).command;
      const until = (holds) =>
        eventually(async () => {
          const { items } = await api("GET", "/inbox?view=all");
          assert(holds(items.find((item) => item.taskId === taskId)), `The model "${name}" is stuck.`);
        });
      await until((item) => item.kind === kind && (kind || item.state !== "TASK_STATE_UNSPECIFIED"));
      for (const step of steps) await step(api, taskId);
      if (ends) await until(({ state }) => state === `TASK_STATE_${ends}`);
      return [name, taskId];
    };
    const ids = Object.fromEntries(await Promise.all(Object.entries(MODELS).map(live)));
    await eventually(async () => {
      const told = (await api("GET", "/notifications")).items.map(({ taskId }) => taskId);
      assert(told.includes(ids.asking) && told.includes(ids.approving), "Nobody was notified.");
    });
    // A search brings the index up to date.
    await api("GET", "/inbox?q=it");
    return ids;
  } finally {
    await desk.stop();
  }
}
