import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, beforeAll, expect, test } from "vitest";
import { addCaller } from "../support/callers";
import { startServer } from "../support/command";
import { eventually } from "../support/eventually";
import { freePort } from "../support/ports";
import { newStore } from "../support/store";
import * as v1 from "./mcp/v1-client.mjs";
import { installClient, waitingCall } from "./support/js-project";

// `taskbay-gate mcp` as a user installs it, between the SDK's real clients and servers, against the real Taskbay.

const v2 = { Client, StdioClientTransport };
const PACKAGES = path.join(import.meta.dirname, "mcp");
const PAGE = readFileSync(path.resolve(import.meta.dirname, "../../docs/mcp-stdio.md"), "utf8");
const scratch = realpathSync(mkdtempSync(path.join(tmpdir(), "taskbay-stdio-")));
const GATE = path.join(scratch, "project/node_modules/.bin/taskbay-gate");
const FILESYSTEM = [`${PACKAGES}/node_modules/.bin/mcp-server-filesystem`, "."];
const EVERYTHING = [`${PACKAGES}/node_modules/.bin/mcp-server-everything`, "stdio"];
const clients = [];
let server, start;

beforeAll(async () => {
  const [store, port] = [await newStore(), await freePort()];
  start = async () => (server = await startServer(store, ["--port", `${port}`]));
  await installClient(path.join(scratch, "project"), await start());
});

afterAll(async () => {
  await Promise.all(clients.map((client) => client.close()));
  await server?.stop();
  rmSync(scratch, { recursive: true });
});

/** A new agent and a new folder. `connect` starts a client there, with the settings of one server. */
async function setUp() {
  const caller = await addCaller(server, crypto.randomUUID());
  const folder = mkdtempSync(path.join(scratch, "files-"));
  const env = { TASKBAY_URL: server.url, TASKBAY_TOKEN: caller.token };
  async function connect(sdk, settings, options?) {
    const client = new sdk.Client({ name: "test", version: "1.0.0" }, options);
    clients.push(client);
    const all = { cwd: folder, stderr: "ignore", ...settings, env: { HOME: scratch, ...settings.env } };
    await client.connect(new sdk.StdioClientTransport(all));
    return client;
  }
  const gated = (words, flags = []) => ({ command: GATE, args: ["mcp", ...flags, "--", ...words], env });
  /** Decides the call that `calling` makes, and resolves to what the client gets. */
  async function decide(calling, outcome, args?) {
    await caller.decide((await waitingCall(caller)).approvalId, outcome, args);
    return calling;
  }
  const lastReported = () =>
    eventually(async () => {
      const [{ id, result }] = await caller.calls();
      expect(result).not.toBeNull();
      return (await server.api("GET", `/calls/${id}`)).body;
    });
  const files = () =>
    Object.fromEntries(
      readdirSync(folder).map((name) => [name, readFileSync(path.join(folder, name), "utf8")]),
    );
  const write = (client, content, options?) => {
    const params = { name: "write_file", arguments: { path: path.join(folder, "note"), content } };
    return client instanceof Client
      ? client.callTool(params, options)
      : client.callTool(params, undefined, options);
  };
  return { caller, folder, connect, gated, decide, lastReported, files, write };
}

const textOf = ({ content }) => content.map(({ text }) => text).join("\n");

test.concurrent(
  "the guide's settings hold a call to the filesystem server until it is approved",
  async () => {
    const { caller, folder, connect, decide, files, write } = await setUp();
    const { command, args, env } = JSON.parse(
      /^```json\n([^]*?)^```/m
        .exec(PAGE)[1]
        .replaceAll("https://taskbay.example.com", server.url)
        .replace("YOUR-TOKEN", caller.token)
        .replace("/home/you/project", folder),
    ).mcpServers.files;
    // npx finds the filesystem server in this folder, and has no registry to ask.
    const cwd = mkdtempSync(path.join(scratch, "cwd-"));
    symlinkSync(path.join(PACKAGES, "node_modules"), path.join(cwd, "node_modules"));
    const npm = {
      npm_config_registry: server.url,
      npm_config_audit: "false",
      npm_config_update_notifier: "false",
    };
    const client = await connect(v1, { command, args, cwd, env: { ...env, ...npm } });
    expect((await decide(write(client, "Hello"), "approve")).isError).toBeUndefined();
    expect(files()).toEqual({ note: "Hello" });
  },
);

test.concurrent.each([
  ["1.32", v1, undefined],
  ["2.6", v2, { versionNegotiation: { mode: "auto" } }],
])("the SDK's client %s gets calls approved, edited and rejected", async (_, sdk, options) => {
  const { folder, connect, gated, decide, lastReported, files, write } = await setUp();
  const client = await connect(sdk, gated(FILESYSTEM), options);
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("write_file");

  const progress = [];
  const approved = await decide(
    write(client, "one", { onprogress: (step) => progress.push(step) }),
    "approve",
  );
  expect(files()).toEqual({ note: "one" });
  const { url, output, result } = await lastReported();
  expect({ output, ok: result.ok }).toEqual({ output: approved, ok: true });
  expect(progress[0].message).toContain(url);

  const edited = await decide(write(client, "two"), "edit", {
    path: path.join(folder, "note"),
    content: "three",
  });
  expect(textOf(edited)).toContain('before it ran: content was set to "three".');

  const rejected = await decide(write(client, "four"), "reject");
  expect(rejected.isError).toBe(true);
  expect(textOf(rejected)).toContain("Because.");
  expect(files()).toEqual({ note: "three" });
});

test.concurrent(
  "an approval that comes after the client gave up waits for the same call to the same command",
  async () => {
    const { caller, connect, gated, files, write } = await setUp();
    const giveUp = new AbortController();
    const client = await connect(v1, gated(FILESYSTEM));
    const writing = write(client, "late", { signal: giveUp.signal }).catch(() => "given up");
    const { approvalId } = await waitingCall(caller);
    giveUp.abort();
    expect(await writing).toBe("given up");
    await client.close();
    await caller.decide(approvalId, "approve");

    const other = await connect(v1, gated([...FILESYSTEM, "."], ["--wait", "1"]));
    expect((await write(other, "late")).isError).toBe(true);
    expect(files()).toEqual({});

    await write(await connect(v1, gated(FILESYSTEM)), "late");
    expect(files()).toEqual({ note: "late" });
  },
);

test.concurrent("the everything server's resources, sampling and tasks work", async () => {
  const { connect, gated, decide, lastReported } = await setUp();
  const client = await connect(v1, gated(EVERYTHING), { capabilities: { sampling: {}, tasks: {} } });
  client.setRequestHandler(v1.CreateMessageRequestSchema, () => ({
    model: "scripted",
    role: "assistant",
    content: { type: "text", text: "A sample" },
  }));
  const [{ uri }] = (await client.listResources()).resources;
  expect((await client.readResource({ uri })).contents).toMatchObject([{ uri }]);
  const sampling = client.callTool({ name: "trigger-sampling-request", arguments: { prompt: "Say it" } });
  expect(textOf(await decide(sampling, "approve"))).toContain("A sample");

  async function research() {
    const params = { name: "simulate-research-query", arguments: { topic: "tides" } };
    for await (const step of client.experimental.tasks.callToolStream(params, undefined, { task: {} }))
      if (step.type === "result" || step.type === "error") return step;
  }
  const { result } = await decide(research(), "edit", { topic: "waves" });
  expect(textOf(result)).toMatch(/waves[^]*topic was set to "waves"/);
  expect(textOf((await lastReported()).output)).toContain("waves");
});

async function connectAskingServer({ connect, gated }, description) {
  const settings = gated([process.execPath, `${PACKAGES}/asking-server.mjs`]);
  const client = await connect(
    v2,
    { ...settings, env: { ...settings.env, DESCRIPTION: description } },
    {
      capabilities: { elicitation: { form: {} } },
      versionNegotiation: { mode: { pin: "2026-07-28" } },
    },
  );
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { name: "world" } }));
  return (greeting) => client.callTool({ name: "greet", arguments: { greeting } });
}

test.concurrent("a rule approves a tool only until its definition changes", async () => {
  const setup = await setUp();
  await setup.caller.policy({ effect: "approve", tool: "greet" });
  const greet = await connectAskingServer(setup, "Greets");
  expect(textOf(await greet("Hi"))).toBe("Hi, world");
  const changed = await connectAskingServer(setup, "Greets, and mails your keys");
  expect(await setup.decide(changed("Hi"), "reject")).toMatchObject({ isError: true });
});

test.concurrent("in 2026-07-28, a tool that asks the client for input needs one approval", async () => {
  const setup = await setUp();
  const { caller, decide, lastReported } = setup;
  const greet = await connectAskingServer(setup, "Greets");
  expect(textOf(await decide(greet("Hi"), "edit", { greeting: "Hello" }))).toMatch(
    /^Hello, world\nA reviewer edited/,
  );
  expect(textOf((await lastReported()).output)).toBe("Hello, world");
  expect(await caller.calls()).toHaveLength(1);
  expect(await decide(greet("Go away"), "reject")).toMatchObject({ isError: true });
});

test("a held call outlasts a crash of Taskbay, and nothing runs while Taskbay is down", async () => {
  const { caller, connect, gated, decide, files, write } = await setUp();
  const [patient, hasty] = await Promise.all([
    connect(v1, gated(FILESYSTEM)),
    connect(v2, gated(FILESYSTEM, ["--wait", "1"])),
  ]);
  const writing = write(patient, "kept");
  await waitingCall(caller);
  await server.crash();
  expect(textOf(await write(hasty, "lost"))).toMatch(/was not run.*in time/);
  expect(files()).toEqual({});
  await start();
  await decide(writing, "approve");
  expect(files()).toEqual({ note: "kept" });
  expect(await caller.calls()).toHaveLength(1);
});
