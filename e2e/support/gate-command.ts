// For the tests of `taskbay-gate` that need no real coding agent and no real Taskbay.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { buildSync } from "esbuild";
import { onTestFinished } from "vitest";
import { serveLoopback } from "./loopback";

export const TOKEN = "secret-call-token";
export const REQUEST_URL = "https://taskbay.example/approvals/1";

const [{ text: PROGRAM }] = buildSync({
  entryPoints: [path.join(import.meta.dirname, "../../clients/js/src/gate/main.ts")],
  bundle: true,
  format: "esm",
  platform: "node",
  write: false,
}).outputFiles;

/** It gives every call the answer in `verdict`, which the test may change. */
async function serveCalls() {
  const taskbay = { verdict: { status: "allowed" }, calls: [], results: [], withdrawn: [] };
  const server = await serveLoopback(async (request, response) => {
    const answer = (status, body) => response.writeHead(status).end(JSON.stringify(body));
    const body = JSON.parse((await text(request)) || "{}");
    const [, id, verb] = /^\/api\/v1\/calls(?:\/(.+)\/(\w+))?/.exec(request.url);
    if (request.headers.authorization !== `Bearer ${TOKEN}`)
      return answer(401, { code: "unauthenticated", detail: "This token is not valid." });
    if (request.method === "GET") return answer(200, { items: [] });
    if (verb && !id.startsWith("call-")) return answer(404, { code: "not_found" });
    if (verb === "result") taskbay.results.push({ id, ...body });
    if (verb === "withdraw") taskbay.withdrawn.push(id);
    if (verb) return answer(200, {});

    if (body.waitSeconds === 0) taskbay.calls.push(body);
    const call = { id: `call-${taskbay.calls.length}`, args: body.args, receipt: "r", url: REQUEST_URL };
    answer(200, { ...call, ...(await taskbay.verdict) });
  });
  onTestFinished(server.close);
  return Object.assign(taskbay, server);
}

/** One test's home folder, whose name needs quoting, with a copy of the command and a stand-in for Taskbay. */
export async function setUpGate() {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), "taskbay-gate-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const home = path.join(root, `Jo's "home" $PATH é`);
  const inHome = (name) => path.resolve(home, name);
  function write(name, content, mode?) {
    mkdirSync(path.dirname(inHome(name)), { recursive: true });
    writeFileSync(
      inHome(name),
      typeof content === "object" && !Buffer.isBuffer(content) ? JSON.stringify(content) : content,
      { mode },
    );
    return inHome(name);
  }
  const read = (name) => readFileSync(inHome(name), "utf8");
  const program = write("npx-cache/gate.mjs", PROGRAM);
  const cwd = path.dirname(write("project/README", ""));
  const taskbay = await serveCalls();

  /** Starts a program with no settings but these. `ended` resolves to its status and output. */
  function start([command, ...args], { input = "", env = {} } = {}) {
    const child = spawn(command, args, { cwd, env: { PATH: process.env.PATH, HOME: home, ...env } });
    onTestFinished(() => void child.kill("SIGKILL"));
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"])
      child[stream].setEncoding("utf8").on("data", (more) => (output[stream] += more));
    // A program that fails at once may not read its input.
    child.stdin.on("error", () => {});
    if (input !== null) child.stdin.end(typeof input === "string" ? input : JSON.stringify(input));
    return { child, output, ended: once(child, "close").then(([status]) => ({ status, ...output })) };
  }
  const startGate = (args, { input, env } = {}) =>
    start([process.execPath, program, ...args], {
      input,
      env: { TASKBAY_URL: taskbay.origin, TASKBAY_TOKEN: TOKEN, ...env },
    });
  const gate = (args, options?) => startGate(args, options).ended;
  return { home, cwd, program, inHome, write, read, taskbay, start, startGate, gate };
}

/** What Claude Code sends before it runs a command. Codex sends the same fields. */
export const beforeBash = (changes = {}) => ({
  hook_event_name: "PreToolUse",
  session_id: "session-1",
  cwd: "/srv/app",
  tool_name: "Bash",
  tool_input: { command: "rm -r build" },
  tool_use_id: "use-1",
  ...changes,
});

export const beforeGeminiShell = (changes = {}) =>
  beforeBash({
    hook_event_name: "BeforeTool",
    tool_name: "run_shell_command",
    tool_use_id: undefined,
    ...changes,
  });
