import { hostname } from "node:os";
import { expect, test } from "vitest";
import { setUpGate } from "@/e2e/support/gate-command";
import { PAID, PAY, setUpMcpGate, startMcpGate, textOf, until } from "@/e2e/support/gate-mcp";

const call = (params) => `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`;
const withArgs = (args) => call(`{"name":"pay","arguments":${args}}`);
const CALL = withArgs("{}");

test("no disguised call reaches the server or Taskbay, and each is told why", async () => {
  const { client, server, taskbay } = await startMcpGate();
  const refused = [
    [`[${CALL}]`, "Batches"],
    [CALL + CALL, "not valid JSON"],
    [`${CALL.replace("tools/call", "ping")}\r${CALL}`, "not valid JSON"],
    [CALL.replace('"id":1', '"id":null'), "needs an id"],
    [CALL.replace('"params"', '"method":"ping","params"'), "same key twice"],
    [withArgs('{"amount":1,"\\u0061mount":900}'), "same key twice"],
    [CALL.replace('"method"', '"Method"'), "Method"],
    [CALL.replace('"method"', '"method":"ping","METHOD"'), "METHOD"],
    [CALL.replace('"params"', '"paramſ"'), "paramſ"],
    [CALL.replace("tools/call", "Tools/Call"), "Spell the method"],
    [CALL.replace("tools/call", "/tools.call"), "Spell the method"],
    [CALL.replace("tools/call", "toolſ/call"), "ASCII"],
    [CALL.replace("tools/call", "tools/call\\u0000x"), "ASCII"],
    [CALL.replace('"tools/call"', '["tools/call"]'), "ASCII"],
    [call('{"name":"pay","Name":"wipe"}'), "Name"],
    [call('{"name":"pay","Arguments":{"amount":900}}'), "Arguments"],
    [call('["pay",{}]'), "needs a name"],
    [withArgs('"{}"'), "as an object"],
    ...["Pay", "pay ", "ｐay", "constructor"].map((name) => [call(`{"name":"${name}"}`), "lists no tool"]),
    [withArgs('{"Amount":900}'), "could be read as"],
    [withArgs('{"purse":{"keys":[{"sum":1,"ſum":900}]}}'), "could be read as"],
    [withArgs('{"amount":9007199254740993}'), "rounded"],
    [withArgs('{"amount":1e999}'), "rounded"],
    [withArgs(`{"a":${"[".repeat(500)}${"]".repeat(500)}}`), "nested"],
    [Buffer.from(withArgs('{"a":"\xff"}'), "latin1"), "UTF-8"],
    [withArgs(`{"a":"${"x".repeat(4 * 2 ** 20)}"}`), "4 MiB"],
    [" ".repeat(8 * 2 ** 20) + CALL, "8 MiB"],
    [call('{"name":"pay","requestState":"of another call"}'), "No approved call"],
  ];
  for (const [index, [line, reason]] of refused.entries()) {
    client.sendLine(line);
    await until(() => client.lines.length).toBe(index + 1);
    expect(client.lines[index], String(line).slice(0, 200)).toContain(reason);
  }
  client.sendLine(CALL.replace('"id":1,', ""));
  await client.sync();
  expect(client.lines).toHaveLength(refused.length + 1);
  expect(new Set(server.got.map(({ method }) => method))).toEqual(new Set(["tools/list", "ping"]));
  expect(taskbay.calls).toEqual([]);
});

test("other messages pass both ways: the client's written anew, and the server's as they are", async () => {
  const { client, server } = await startMcpGate();
  const request = '{"jsonrpc":"2.0", "id":1, "method":"roots/list", "params":{"n":9007199254740993}}';
  server.sendLine(request);
  client.sendLine('\n{ "jsonrpc": "2.0", "id": 1, "result": { "roots": [] } }\r');
  client.sendLine('{"jsonrpc":"2.0","id":2,"result":{"n":9007199254740993}}');
  await client.cancel(7);
  expect(client.lines[0]).toBe(request);
  expect(server.lines[0]).toBe('{"jsonrpc":"2.0","id":1,"result":{"roots":[]}}');
  expect(server.got.slice(1, 3)).toMatchObject([
    { id: 2, error: { message: expect.stringContaining("rounded") } },
    { method: "notifications/cancelled", params: { requestId: 7 } },
  ]);
});

test("the server gets the approved arguments, and the client its result with every digit and the edit", async () => {
  const { client, server, taskbay } = await startMcpGate();
  taskbay.verdict.args = { amount: 2 };
  client.pay(1, { arguments: { amount: 5, tip: 1 }, _meta: { traceparent: "t", amount: 900 } });
  const { id, params } = await server.call();
  expect(params).toEqual({ name: "pay", arguments: { amount: 2 }, _meta: { traceparent: "t" } });
  const exact = '"structuredContent":{"id":-9007199254740993,"note":"\\"9007199254740993\\\\"}';
  server.sendLine(`{"jsonrpc":"2.0","id":"${id}","result":{"content":[],${exact}}}`);
  expect(textOf(await client.answer(1))).toContain("amount was set to 2; tip was removed.");
  expect(client.lines[0]).toContain(exact);
  await until(() => taskbay.results).toMatchObject([
    { ok: true, output: { structuredContent: { id: "-9007199254740993" } } },
  ]);
});

test.each([
  ["claude-code", { taskbayNotes: [expect.stringContaining("amount was set to 2")] }, undefined],
  ["gemini-cli-mcp-client", {}, { additionalProperties: false }],
])(
  "%s gets word of an edit in structuredContent only if its model sees nothing else",
  async (name, added, schema) => {
    const { client, server, taskbay } = await startMcpGate();
    taskbay.verdict.args = { amount: 2 };
    client.send({ id: 0, method: "initialize", params: { clientInfo: { name } } });
    server.pages = [[{ ...PAY, outputSchema: { additionalProperties: false } }]];
    client.send({ id: "list", method: "tools/list", params: {} });
    expect((await client.answer("list")).result.tools).toEqual([{ ...PAY, outputSchema: schema }]);
    client.pay(1);
    server.send({ id: (await server.call()).id, result: { ...PAID, structuredContent: { paid: true } } });
    expect((await client.answer(1)).result.structuredContent).toEqual({ paid: true, ...added });
  },
);

test("a map may have keys that differ only in letter case", async () => {
  const { client, server } = await startMcpGate();
  const env = { type: "object", additionalProperties: { type: "string" } };
  server.pages = [[{ name: "pay", inputSchema: { properties: { env } } }]];
  const args = { env: { no_proxy: "a", NO_PROXY: "a" } };
  client.pay(1, { arguments: args });
  expect((await server.call()).params.arguments).toEqual(args);
});

test("a call carries the tool's definition from any page, and a tool that changes meanwhile does not run", async () => {
  const { client, server, taskbay } = await startMcpGate();
  server.pages = [[{ name: "other" }], [], [PAY]];
  taskbay.verdict = { status: "pending" };
  client.pay(1);
  await until(() => taskbay.calls).toMatchObject([{ definition: PAY, otherDefinitions: server.pages[0] }]);
  const changed = { ...PAY, description: "Pays twice" };
  server.pages = [[changed]];
  server.send({ method: "notifications/tools/list_changed" });
  await client.first(({ method }) => method === "notifications/tools/list_changed");
  taskbay.verdict = { status: "allowed" };
  expect(textOf(await client.answer(1))).toContain("changed the tool");
  expect(server.calls()).toEqual([]);
  await until(() => taskbay.results).toMatchObject([{ ok: false }]);

  // This change is not announced.
  server.pages = [[PAY]];
  taskbay.verdict = { status: "denied" };
  await until(async () => {
    const id = crypto.randomUUID();
    client.pay(id);
    await client.answer(id);
    return taskbay.calls.at(-1).definition;
  }).toEqual(PAY);
  expect(taskbay.calls.length).toBeGreaterThan(1);
});

test("the location tells commands apart, and shows none of their arguments", async () => {
  const { start, taskbay, cwd } = await setUpMcpGate();
  for (const password of ["hunter2", "hunter2", "hunter3"]) {
    const { client, server } = await start({ args: [`postgres://me:${password}@db`] });
    client.pay(1);
    server.send({ id: (await server.call()).id, result: PAID });
    await client.answer(1);
  }
  const [first, same, other] = taskbay.calls.map(({ location }) => location);
  expect(first).toContain(`${hostname()}:${cwd} in node`);
  expect(same).toBe(first);
  expect(other).not.toBe(first);
  expect(JSON.stringify(taskbay.calls)).not.toContain("hunter");
});

test("the server gets the environment but not the token, and its status is the gate's", async () => {
  const { gate } = await setUpGate();
  const script = 'echo "$STAGE ${TASKBAY_TOKEN-unset}" >&2; exit 3';
  const ended = await gate(["mcp", "--", "sh", "-c", script], { input: null, env: { STAGE: "prod" } });
  expect(ended).toEqual({ status: 3, stdout: "", stderr: "prod unset\n" });
});

test.each([
  [["mcp", "node"], {}, "after --"],
  [["mcp", "--wait", "soon", "--", "echo"], {}, "--wait takes"],
  [["mcp", "--", "echo"], { TASKBAY_TOKEN: "" }, "TASKBAY_TOKEN"],
  [["mcp", "--", "no-such-server"], {}, "did not start. spawn no-such-server ENOENT"],
])("%j with %j starts nothing, and says why", async (args, env, reason) => {
  const { gate } = await setUpGate();
  expect(await gate(args, { env })).toEqual({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(reason),
  });
});
