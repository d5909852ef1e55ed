import { expect, test } from "vitest";
import { openWithApprovals } from "@/e2e/support/approvals";
import { adkPause, batch, extensionPause, langgraphPause, mastraPause, refund } from "@/e2e/support/pauses";
import { QUESTION, refusal } from "@/e2e/support/tasks";
import { task as remote } from "@/e2e/support/wire";
import { withValues } from "@/lib/model/actions";

const bay = openWithApprovals();

test("a rejection stands when the agent works for a moment, and then asks in words", async () => {
  const { message } = adkPause();
  const held = await bay.pending({ message });
  const history = [...held.agent.task.history, message];
  held.agent.on.send = (call) => call.respond(403);
  await bay.decide(held.approval, "reject");
  await bay.until(held.approval, { refusal: { status: "pending", error: expect.any(String) } });
  await bay.moveOn(held, "WORKING", { history });
  await held.task.until("WORKING");
  await bay.moveOn(held, "INPUT_REQUIRED", { message: QUESTION, history });
  await held.task.until({ state: "TASK_STATE_INPUT_REQUIRED", held: true });
  expect(await refusal(held.task.send("yes"))).toBe("task_held");
  await bay.requests(held.task, "rejected");
});

test("an agent that never got a no takes no message, even once its pause has lost its marks", async () => {
  const held = await bay.pending(mastraPause());
  held.agent.on.send = (call) => call.respond(403);
  await bay.decide(held.approval, "reject");
  await bay.until(held.approval, { refusal: { status: "pending", error: expect.any(String) } });
  await bay.moveOn(held, "INPUT_REQUIRED", { message: QUESTION });
  await held.task.until({ pauseId: "q1" });
  expect(await refusal(held.task.send("yes"))).toBe("task_held");
  await bay.retryNow(held.task);
  await bay.until(held.approval, { refusal: { status: "failed" } });
  expect(await refusal(held.task.send("yes"))).toBe("task_held");
});

test("an edit cannot bring back a call that was rejected in the task", async () => {
  const held = await bay.pending(langgraphPause(batch([refund(9000)])));
  await bay.decide(held.approval, "reject");
  const smaller = langgraphPause(batch([refund(5)], undefined, "int2"), "p2");
  (await held.agent.next("send")).answer({ task: (held.agent.task = remote("INPUT_REQUIRED", smaller)) });
  const second = await bay.requests(held.task, "pending", "rejected");
  const edit = (amount) =>
    bay.decide(second, "edit", { action: withValues(second.action, [refund(amount).args]) });
  expect(await refusal(edit(9000))).toBe("action_invalid");
  expect(await edit(6)).toMatchObject({ status: "approved" });
});

test("no rule approves again what the agent may only have repeated in its report", async () => {
  const { message } = adkPause();
  const { agent, task } = await bay.pausedOn(
    { message },
    { before: (agent) => bay.policy(agent, { tool: "refund", effect: "approve" }) },
  );
  const call = await agent.next("send");
  const history = [...agent.task.history, message, call.message, { ...message, messageId: "report" }];
  call.answer({ task: (agent.task = remote("INPUT_REQUIRED", { message: QUESTION, history })) });
  expect((await bay.requests(task, "pending", "approved")).policy.automatic).toBe(null);
});

test("the same words under another title are a new proposal, which shows the earlier no", async () => {
  const action = { kind: "send_message", text: "Go ahead" };
  const held = await bay.pending(extensionPause({ title: "Delete the database", action }));
  await bay.decide(held.approval, "reject");
  await bay.moveOn(held, "INPUT_REQUIRED", extensionPause({ title: "Send the report", action }, "p2"));
  expect((await bay.requests(held.task, "pending", "rejected")).replacesId).toBe(held.approval.id);
});

test.each([
  ["refund", "pending"],
  ["look_up", "approved"],
])("after a person rejects a refund, a call of %s that a rule covers is %s", async (name, status) => {
  const rule = { tool: "refund, look_up", conditions: ["amount between 0 and 50"], effect: "approve" };
  const first = { id: "a", name: "refund", args: { amount: "40", reason: "Damaged" } };
  const held = await bay.pending(adkPause([first]), rule);
  await bay.decide(held.approval, "reject");
  const again = adkPause([{ id: "b", name, args: { amount: 40, reason: "Item damaged" } }], "p2");
  (await held.agent.next("send")).answer({ task: (held.agent.task = remote("INPUT_REQUIRED", again)) });
  await bay.requests(held.task, status, "rejected");
});
