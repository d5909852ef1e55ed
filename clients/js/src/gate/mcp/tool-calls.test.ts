import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { REQUEST_URL } from "@/e2e/support/gate-command";
import { PAID, setUpMcpGate, startMcpGate, textOf, until } from "@/e2e/support/gate-mcp";

const MODERN = { "io.modelcontextprotocol/protocolVersion": "2026-07-28" };
const progressOf = (client) =>
  client.got.filter(({ method }) => method === "notifications/progress").map(({ params }) => params);

test("a call that nobody decides sends progress, and then says where it waits", async () => {
  const { client, server, taskbay } = await startMcpGate({ flags: ["--wait", "3"] });
  taskbay.verdict = { status: "pending" };
  client.pay(1, { _meta: { ...MODERN, progressToken: "p" } });
  const answer = await client.answer(1);
  expect(answer.result).toMatchObject({ isError: true, resultType: "complete" });
  expect(textOf(answer)).toMatch(`still waits for a reviewer at ${REQUEST_URL}`);
  expect(progressOf(client)).toEqual([
    { progressToken: "p", progress: 0, message: `Waiting for approval: ${REQUEST_URL}` },
  ]);
  expect(server.calls()).toEqual([]);
  expect(taskbay.withdrawn).toEqual([]);
});

test("progress keeps rising when the tool's own follows that of the wait", async () => {
  const { client, server, taskbay } = await startMcpGate();
  taskbay.verdict = { status: "pending" };
  client.pay(1, { _meta: { progressToken: 1 } });
  await until(() => progressOf(client)).toHaveLength(1);
  taskbay.verdict = { status: "allowed" };
  await server.call();
  for (const progress of [0, 1])
    server.send({ method: "notifications/progress", params: { progressToken: 1, progress, total: 2 } });
  await client.sync();
  const [waiting, started, half] = progressOf(client).slice(-3);
  expect(started.progress).toBeGreaterThan(waiting.progress);
  expect(half).toEqual({ progressToken: 1, progress: 1, total: 2 });
});

test.each([
  ["cancels", ({ client }) => client.cancel(1)],
  ["closes stdin", ({ client, ended }) => (client.end(), ended)],
  ["sends SIGTERM", ({ child, ended }) => (child.kill("SIGTERM"), ended)],
])("nothing runs for a client that %s", async (_, leave) => {
  const gate = await startMcpGate();
  const { client, server, taskbay } = gate;
  let answer;
  taskbay.verdict = { then: (resolve) => (answer = resolve) };
  client.pay(1);
  await until(() => answer).toBeDefined();
  await leave(gate);
  answer({ status: "allowed" });
  if (gate.child.exitCode === null) {
    taskbay.verdict = { status: "denied" };
    client.pay(2);
    await client.answer(2);
  }
  expect(server.calls()).toEqual([]);
  expect(client.got.filter(({ id }) => id === 1)).toEqual([]);
});

test.each([
  ["while it still runs", ["cancel", "retry", "reply"]],
  ["after it has ended", ["cancel", "reply", "retry"]],
  ["when the cancellation crossed the result", ["reply", "cancel", "retry"]],
])("the retry of a call that the client gave up on gets its result %s", async (_, order) => {
  const { client, server, taskbay } = await startMcpGate();
  client.pay(1);
  const { id } = await server.call();
  const steps = {
    cancel: () => client.cancel(1),
    retry: () => client.pay(2),
    reply: () => server.send({ id, result: PAID }),
  };
  for (const step of order) {
    await steps[step]();
    await client.sync();
  }
  expect(textOf(await client.answer(2))).toMatch(/^Paid\n.*not run again/);
  expect(server.got.map(({ method }) => method)).not.toContain("notifications/cancelled");
  expect(server.calls()).toHaveLength(1);
  await until(() => taskbay.results).toHaveLength(1);

  client.pay(3);
  await server.call(1);
  expect(taskbay.calls).toHaveLength(2);
});

test.each([
  ["its result", PAID, /^Paid\n.*not run again/],
  ["word that it may have run", null, /may have run/],
])("after a restart of the gate, such a retry gets %s", async (_, result, told) => {
  const { start, taskbay, inHome } = await setUpMcpGate();
  const first = await start();
  first.client.pay(1);
  const { id } = await first.server.call();
  await first.client.cancel(1);
  if (result) first.server.send({ id, result });
  await first.client.sync();
  first.child.kill("SIGKILL");
  await first.ended;

  const { client, server } = await start();
  client.pay(1);
  expect(textOf(await client.answer(1))).toMatch(told);
  await client.sync();
  expect(server.calls()).toEqual([]);
  expect(taskbay.calls).toHaveLength(1);
  expect(readdirSync(inHome(".local/state/taskbay/mcp"))).toEqual([]);
});

test("a retry through another gate waits for the call that the first gate still runs", async () => {
  const { start, taskbay } = await setUpMcpGate();
  const first = await start();
  first.client.pay(1);
  const { id } = await first.server.call();
  await first.client.cancel(1);

  const { client, server } = await start();
  client.pay(1);
  await client.sync();
  first.server.send({ id, result: PAID });
  expect(textOf(await client.answer(1))).toMatch(/^Paid\n.*not run again/);
  expect([server.calls(), taskbay.calls.length]).toEqual([[], 1]);
});

test("when the server ends during a call, the client is told that it may have run, and no result is made up", async () => {
  const { client, server, taskbay, ended } = await startMcpGate();
  client.pay(1);
  await server.call();
  server.end();
  expect(textOf(await client.answer(1))).toContain("may have run");
  expect((await ended).status).toBe(3);
  expect(taskbay.results).toEqual([]);
});

test("the answer to input_required continues the approved call once, and no other", async () => {
  const { client, server, taskbay } = await startMcpGate();
  taskbay.verdict.args = { amount: 2 };
  client.pay(1, { _meta: MODERN });
  const asking = { resultType: "input_required", requestState: "s" };
  server.send({ id: (await server.call()).id, result: asking });
  expect((await client.answer(1)).result).toEqual(asking);

  const input = { _meta: MODERN, requestState: "s", inputResponses: { sure: { action: "accept" } } };
  client.pay(2, { ...input, arguments: { amount: 900 } });
  client.pay(3, { ...input, requestState: "other" });
  client.pay(4, input);
  client.pay(5, input);
  for (const id of [2, 3, 5]) expect(textOf(await client.answer(id))).toContain("No approved call");
  const { id, params } = await server.call(1);
  expect(params).toEqual({ name: "pay", arguments: { amount: 2 }, ...input });
  server.send({ id, result: { resultType: "complete", ...PAID } });
  expect(textOf(await client.answer(4))).toContain("amount was set to 2");
  expect(server.calls()).toHaveLength(2);
  expect(taskbay.calls).toHaveLength(1);
  await until(() => taskbay.results).toMatchObject([{ ok: true, output: PAID }]);
});

test("the result of a task is reported when tasks/get brings it", async () => {
  const { client, server, taskbay } = await startMcpGate();
  client.pay(1, { _meta: MODERN });
  server.send({ id: (await server.call()).id, result: { resultType: "task", taskId: "t" } });
  await client.answer(1);
  for (const [id, result] of [
    [2, { status: "working" }],
    [3, { status: "completed", result: { ...PAID, isError: true } }],
  ]) {
    client.send({ id, method: "tasks/get", params: { taskId: "t" } });
    await server.first((message) => message.id === id);
    server.send({ id, result });
    expect((await client.answer(id)).result).toEqual(result);
  }
  await until(() => taskbay.results).toMatchObject([{ ok: false, output: PAID }]);
});
