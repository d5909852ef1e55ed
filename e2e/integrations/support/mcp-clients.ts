import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect } from "vitest";
import { mcpStepsFor } from "@/app/(console)/agents/_components/mcp-snippets";
import { CODING_AGENTS, PROGRAMS } from "./coding-agents";
import { runIsolated } from "./isolated";
import { FIXTURES_FOLDER, runPython } from "./python";
import { nextCall } from "./scripted-model";

/**
 * Each of these makes `calls`, each `{ name, args, until }`, one after another through the gateway at `url`.
 * It resolves to what it was told about each, as text.
 */

const portOf = (url) => Number(new URL(url).port);

export const sdkClient =
  (sdk, options) =>
  async ({ url, headers }, calls) => {
    const client = new sdk.Client({ name: "test", version: "1" }, options);
    await client.connect(new sdk.StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
    await client.listTools();
    const told = [];
    for (let call; (call = await nextCall(calls, told));)
      told.push(
        await client.callTool({ name: call.name, arguments: call.args }).then(JSON.stringify, String),
      );
    await client.close();
    return told;
  };

export async function pythonClient({ url, token }, calls) {
  const args = ["mcp_client.py", url, token, JSON.stringify(calls)];
  const { status, stdout, stderr } = await runPython("newest", args, {
    cwd: FIXTURES_FOLDER,
    ports: [portOf(url)],
  });
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** How its model names a tool of the server "orders", and the flags that turn its own permission prompts off. */
const WAYS = {
  "claude-code": {
    tool: (name) => ({ name: `mcp__orders__${name}` }),
    flags: ["--allowedTools", "mcp__orders"],
  },
  codex: {
    tool: (name) => ({ name, namespace: "mcp__orders" }),
    // It would otherwise begin its turn while it is still connecting.
    flags: ["--dangerously-bypass-approvals-and-sandbox", "-c", "mcp_servers.orders.required=true"],
  },
  "gemini-cli": { tool: (name) => ({ name: `mcp_orders_${name}` }), flags: ["--approval-mode", "yolo"] },
};

/** It is set up by what the console gives to paste. What it was told is what it showed its model. */
export const codingAgent =
  (name) =>
  async ({ url, token }, calls) => {
    const [agent, { tool, flags }] = [CODING_AGENTS[name], WAYS[name]];
    const root = realpathSync(mkdtempSync(path.join(tmpdir(), "taskbay-mcp-")));
    const [home, cwd] = [path.join(root, "home"), path.join(root, "project")];
    for (const folder of [path.join(home, agent.folder), cwd]) mkdirSync(folder, { recursive: true });
    for (const [file, content] of Object.entries(agent.files)) writeFileSync(path.join(home, file), content);
    const model = await agent.startModel(calls.map((call) => ({ ...call, ...tool(call.name) })));
    async function run(command) {
      const env = { HOME: home, TMPDIR: root, PATH: `${PROGRAMS}:${process.env.PATH}`, ...agent.env(model) };
      const { status, stderr } = await runIsolated(command, { cwd, env, ports: [model.port, portOf(url)] });
      expect(status, stderr).toBe(0);
    }
    try {
      const [{ text, code }] = mcpStepsFor(name, { name: "Orders", url, token });
      const file = /`~(.+?)`/.exec(text)?.[1];
      // Without its install script, Claude Code's own launcher is missing.
      const claude = `claude() { "${CODING_AGENTS["claude-code"].command().slice(0, 2).join('" "')}" "$@"; }`;
      if (file) writeFileSync(home + file, `\n${code.text}\n`, { flag: "a" });
      else await run(["sh", "-c", `${claude}\n${code.text}`]);
      await run([...agent.command(model), ...flags]);
      return model.results;
    } finally {
      await model.close();
      rmSync(root, { recursive: true, maxRetries: 3 });
    }
  };
