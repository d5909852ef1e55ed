// The protocol's reference servers behind the gateway of the built command, with the SDK's clients in front.
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import * as v2 from "@modelcontextprotocol/client";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { addToolServer } from "../support/callers";
import { startServer } from "../support/command";
import { eventually } from "../support/eventually";
import { newStore } from "../support/store";
import { textOf } from "../support/tool-server";
import * as v1 from "./mcp/v1-client.mjs";
import { startEverythingServer, startFilesystemServer } from "./support/mcp-programs";

const MODERN = { versionNegotiation: { mode: { pin: "2026-07-28" } } };
const folder = realpathSync(mkdtempSync(path.join(tmpdir(), "taskbay-files-")));
const clients = [];
let taskbay, everything, filesystem;

beforeAll(async () => {
  [taskbay, everything, filesystem] = await Promise.all([
    newStore().then(startServer),
    startEverythingServer(),
    startFilesystemServer(folder),
  ]);
});

afterAll(async () => {
  await Promise.all(clients.map((client) => client.close()));
  await Promise.all([taskbay, everything, filesystem].map((server) => server?.stop()));
  rmSync(folder, { recursive: true });
});

/** `handlers` answer the server's requests, and pair a request's schema with a function. */
async function connect(server, sdk, options, handlers = []) {
  const gateway = await addToolServer(taskbay, server.url, crypto.randomUUID());
  const client = new sdk.Client({ name: "test", version: "1" }, options);
  clients.push(client);
  for (const handler of handlers) client.setRequestHandler(...handler);
  const notifications = [];
  client.fallbackNotificationHandler = async (notification) => void notifications.push(notification);
  const requestInit = { headers: gateway.headers };
  await client.connect(new sdk.StreamableHTTPClientTransport(new URL(gateway.url), { requestInit }));

  const call = (name, args, how) =>
    client.callTool({ name, arguments: args }, ...(sdk === v1 ? [undefined, how] : [how]));
  const decided = async (calling, ...decision) =>
    (await Promise.all([calling, gateway.decideNext(...decision)]))[0];
  return {
    gateway,
    client,
    call,
    decided,
    notifications,
    approved: (...words) => decided(call(...words), "approve"),
  };
}

describe.concurrent.each([
  ["legacy", v1, {}],
  ["modern", v2, MODERN],
])("for a %s client", (era, sdk, options) => {
  test("the filesystem server reads by rule, and writes only what a person allows", async () => {
    const { gateway, client, call, decided } = await connect(filesystem, sdk, options);
    await gateway.policy({ effect: "approve", tool: "read_text_file" });
    // The client now checks each result against its tool's schema.
    await client.listTools();
    const file = path.join(folder, era);
    const write = (content) => call("write_file", { path: file, content });

    await decided(write("one"), "approve");
    expect((await call("read_text_file", { path: file })).structuredContent).toEqual({ content: "one" });
    expect(textOf(await decided(write("two"), "edit", { path: file, content: "three" }))).toContain(
      'from "two" to "three"',
    );
    expect(await decided(write("four"), "reject")).toMatchObject({ isError: true });
    expect(readFileSync(file, "utf8")).toBe("three");
  });

  test("the everything server's resources, prompts, completions and progress pass through", async () => {
    const { client, approved } = await connect(everything, sdk, options);
    const [{ uri }] = (await client.listResources()).resources;
    expect((await client.readResource({ uri })).contents).toMatchObject([{ uri }]);
    const { messages } = await client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } });
    expect(messages[0].content.text).toContain("Oslo");
    const ref = { type: "ref/prompt", name: "completable-prompt" };
    const { completion } = await client.complete({ ref, argument: { name: "department", value: "Eng" } });
    expect(completion.values).toEqual(["Engineering"]);

    const steps = [];
    const onprogress = (step) => steps.push(step);
    const result = await approved(
      "trigger-long-running-operation",
      { duration: 1, steps: 3 },
      { onprogress },
    );
    expect(textOf(result)).toContain("operation completed");
    expect(steps[0].message).toContain("Waiting for approval");
    expect(steps.filter(({ total }) => total).length).toBeGreaterThanOrEqual(2);
    const progress = steps.map((step) => step.progress);
    expect(progress).toEqual([...new Set(progress)].sort((one, other) => one - other));
  });

  test("the everything server tells of changes to a resource", async () => {
    const { client, approved, notifications } = await connect(everything, sdk, options);
    const [{ uri }] = (await client.listResources()).resources;
    await (sdk === v1 ? client.subscribeResource({ uri }) : client.listen({ resourceSubscriptions: [uri] }));
    await approved("toggle-subscriber-updates", {});
    const updates = () => notifications.filter(({ method }) => method === "notifications/resources/updated");
    await eventually(() => expect(updates()[0].params.uri).toBe(uri));
  });
});

describe.concurrent("the everything server", () => {
  test("asks the client for a sample, for input and for its roots", async () => {
    const roots = [{ uri: "file:///first" }];
    const capabilities = { sampling: {}, elicitation: {}, roots: { listChanged: true } };
    const { client, approved, notifications } = await connect(everything, v1, { capabilities }, [
      [
        v1.CreateMessageRequestSchema,
        () => ({ model: "scripted", role: "assistant", content: { type: "text", text: "A sample" } }),
      ],
      [v1.ElicitRequestSchema, () => ({ action: "accept", content: { name: "A name" } })],
      [v1.ListRootsRequestSchema, () => ({ roots })],
    ]);
    expect(textOf(await approved("trigger-sampling-request", { prompt: "Say it" }))).toContain("A sample");
    expect(textOf(await approved("trigger-elicitation-request", {}))).toContain("A name");
    roots.push({ uri: "file:///second" });
    // The server asks on the session's stream, which may not be open yet.
    await eventually(async () => {
      await client.sendRootsListChanged();
      expect(JSON.stringify(notifications)).toContain("2 root(s)");
    });
    expect(textOf(await approved("get-roots-list", {}))).toContain("file:///second");
  });

  test("runs an edited call as its own task, which asks for input", async () => {
    const asked = [];
    const { gateway, client, decided } = await connect(
      everything,
      v1,
      { capabilities: { elicitation: {}, tasks: {} } },
      [
        [
          v1.ElicitRequestSchema,
          ({ params }) => (
            asked.push(params),
            { action: "accept", content: { interpretation: "historical" } }
          ),
        ],
      ],
    );
    await client.listTools();
    const steps = [];
    async function research() {
      const params = { name: "simulate-research-query", arguments: { topic: "tides", ambiguous: true } };
      for await (const step of client.experimental.tasks.callToolStream(params)) steps.push(step);
    }
    await decided(research(), "edit", { topic: "waves", ambiguous: true });
    expect(steps.at(-1)).toMatchObject({ type: "result" });
    expect(textOf(steps.at(-1).result)).toMatch(/waves \(historical\)[^]*from "tides" to "waves"/);
    const { taskId } = steps[0].task;
    expect(asked).toMatchObject([{ _meta: { [v1.RELATED_TASK_META_KEY]: { taskId } } }]);
    expect(await gateway.calls()).toMatchObject([{ id: taskId, result: { ok: true } }]);
  });
});
