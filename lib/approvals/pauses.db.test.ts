import { describe, expect, test } from "vitest";
import { openWithApprovals } from "@/e2e/support/approvals";
import * as pauses from "@/e2e/support/pauses";
import { QUESTION, refusal } from "@/e2e/support/tasks";
import { artifactOf, status, task as remote } from "@/e2e/support/wire";
import { transaction } from "@/lib/platform/db";
import { sendMessage } from "@/lib/tasks";
import { append } from "@/lib/tasks/ledger/append";

const { extensionPause, langgraphPause, refund } = pauses;
const bay = openWithApprovals();

describe.each([
  ["the last message of the history", (message, ...more) => ({ history: [message, ...more] })],
  ["an artifact", ({ parts }) => ({ artifacts: [{ artifactId: "a", parts }] })],
])("an approval in %s", (_, place) => {
  test("opens a request, and once that is answered a later question takes its answer", async () => {
    const { message } = extensionPause();
    const { agent, task, call } = await bay.sent({ streaming: false });
    call.answer({ task: (agent.task = remote("INPUT_REQUIRED", place(message))) });
    const approval = await bay.requests(task, "pending");
    expect(await refusal(task.send("yes"))).toBe("task_held");

    await bay.decide(approval, "approve");
    const decision = await agent.next("send");
    expect(decision.message.parts[0].data).toEqual({ amount: 40 });
    agent.task = remote("INPUT_REQUIRED", { ...place(message, decision.message), message: QUESTION });
    decision.answer({ task: agent.task });
    await task.until({ pauseId: "q1", holdReason: null });
    await task.send("The first");
    expect((await agent.next("send")).message.parts).toEqual([{ text: "The first" }]);
  });
});

test("an approval in the metadata of a chunk that follows the pause opens a request", async () => {
  const { task } = await bay.pausedOn({ message: QUESTION });
  const { metadata } = pauses.kagentExtensionPause().message;
  const chunk = await task.observation(artifactOf([{ text: "Refund?" }], { metadata }));
  await transaction((tx) => append(tx, [chunk]));
  await bay.requests(task, "pending");
});

test("an Agent Inbox interrupt is answered only by a decision", async () => {
  const { agent, task, approval } = await bay.pending(langgraphPause(pauses.inbox()));
  const accept = { data: { resume: [{ type: "accept" }] } };
  expect(await refusal(sendMessage(bay.admin, task.id, { parts: [accept] }))).toBe("task_held");
  await bay.decide(approval, "approve");
  expect((await agent.next("send")).message.parts).toEqual([accept]);
});

test.each([
  [
    "Strands",
    [status("INPUT_REQUIRED", pauses.strandsPause().message)],
    { interruptResponse: { interruptId: "v1:1", response: "y" } },
  ],
  [
    "Gemini CLI",
    [status("WORKING", pauses.geminiCall()), status("INPUT_REQUIRED")],
    { callId: "call1", outcome: "proceed_once" },
  ],
])("a pause of %s is held, and says that Taskbay cannot answer it", async (name, events, data) => {
  const { agent, task, call } = await bay.answered("WORKING");
  agent.task = remote("INPUT_REQUIRED");
  call.stream(...events).end();
  await task.until({ held: true, holdReason: expect.stringMatching(`cannot write ${name}.* reply yet`) });
  await agent.polled();
  expect(await refusal(sendMessage(bay.admin, task.id, { parts: [{ data }] }))).toBe("task_held");
  expect(await refusal(bay.start(agent, { parts: [{ data }] }))).toBe("approval_reserved");
});

test("a rule for a kagent subagent does not approve the call that it waits on", async () => {
  const pause = pauses.kagentSubagentPause([refund(9000)]);
  const { approval } = await bay.pending(
    pause,
    { tool: "k8s_agent", effect: "approve" },
    { tool: "refund", requiredApprovals: 2 },
  );
  expect(approval).toMatchObject({
    action: { calls: [{ name: "refund", args: { amount: 9000 } }] },
    missing: { approvals: 2 },
  });
});

test("no rule approves a call whose arguments Taskbay cannot find", async () => {
  const value = { action_requests: [{ name: "run_sql", input: { query: "DROP TABLE users" } }] };
  const before = (agent) => bay.policy(agent, { tool: "run_sql", effect: "approve" });
  const { agent, task } = await bay.pausedOn(langgraphPause({ id: "i", value }), { before });
  await agent.polled();
  await bay.requests(task);
  expect(await task.view()).toMatchObject({
    held: true,
    holdReason: expect.stringContaining("input"),
    commands: [{ opensTask: true }],
  });
});
