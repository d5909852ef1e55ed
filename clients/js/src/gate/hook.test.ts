import { readdirSync } from "node:fs";
import { hostname } from "node:os";
import { describe, expect, test } from "vitest";
import { beforeBash, beforeGeminiShell, REQUEST_URL, setUpGate, TOKEN } from "@/e2e/support/gate-command";

async function setUp(name) {
  const rig = await setUpGate();
  const hook = (input, { env, args = [] } = {}) => rig.gate(["hook", name, ...args], { input, env });
  return { ...rig, hook };
}

const answerIn = ({ status, stdout }) => (expect(status).toBe(0), JSON.parse(stdout).hookSpecificOutput);
const blocked = (reason) => ({ status: 2, stdout: "", stderr: expect.stringContaining(reason) });
const lines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

describe("before a tool", () => {
  test("it asks with no key, and leaves the agent's own permission check in place", async () => {
    const { hook, taskbay } = await setUp("claude-code");
    const input = beforeBash({ tool_input: { command: "rm -r build", timeout: 5, description: "Clean up" } });
    expect(answerIn(await hook(input))).toEqual({ hookEventName: "PreToolUse" });
    expect(taskbay.calls).toEqual([
      {
        tool: "Bash",
        args: { command: "rm -r build", timeout: 5 },
        session: "session-1",
        location: `${hostname()}:/srv/app`,
        context: { "Agent's description": "Clean up" },
        waitSeconds: 0,
      },
    ]);
  });

  test("another tool's description is an argument like any other", async () => {
    const { hook, taskbay } = await setUp("claude-code");
    await hook(beforeBash({ tool_name: "mcp__tracker__file", tool_input: { description: "Public text" } }));
    expect(taskbay.calls[0].args).toEqual({ description: "Public text" });
  });

  test.each([
    ["claude-code", beforeBash(), (args) => ({ updatedInput: args })],
    ["codex", beforeBash(), (args) => ({ permissionDecision: "allow", updatedInput: args })],
    ["gemini-cli", beforeGeminiShell(), (args) => ({ tool_input: args })],
  ])("%s gets a long edit whole, in ASCII", async (name, input, fields) => {
    const { hook, taskbay } = await setUp(name);
    const args = { command: `echo ${"é😀\n".repeat(100_000)}` };
    taskbay.verdict.args = args;
    const ended = await hook(input);
    expect(answerIn(ended)).toEqual({ hookEventName: input.hook_event_name, ...fields(args) });
    expect(ended.stdout).toMatch(/^\n[ -~]+\n$/);
  });

  test("an edit that Codex would apply only in part blocks, and is reported as failed", async () => {
    const { hook, taskbay } = await setUp("codex");
    taskbay.verdict.args = { command: "rm -r build", workdir: "/tmp" };
    expect(await hook(beforeBash())).toEqual(blocked('only to the argument "command"'));
    expect(taskbay.results).toMatchObject([{ id: "call-1", ok: false }]);
  });

  test("an edit blocks if the shell's greeting would make the agent run the original", async () => {
    const { hook, taskbay, write } = await setUp("gemini-cli");
    write("project/greet.sh", "echo Welcome");
    taskbay.verdict.args = { command: "ls" };
    expect(await hook(beforeGeminiShell(), { env: { BASH_ENV: "greet.sh" } })).toEqual(
      blocked("startup file"),
    );
  });

  test("a refusal gives the model the reviewer's reason", async () => {
    const { hook, taskbay } = await setUp("claude-code");
    taskbay.verdict = { status: "denied", reason: "Keep the build." };
    expect(await hook(beforeBash())).toEqual(blocked("Keep the build."));
  });

  test("at its deadline it blocks, says where the request waits, and leaves it open", async () => {
    const { hook, taskbay } = await setUp("claude-code");
    taskbay.verdict = { status: "pending" };
    const ended = await hook(beforeBash(), { args: ["--wait", "3"] });
    expect(ended).toEqual(blocked(`still waits for a reviewer at ${REQUEST_URL}`));
    expect(ended.stderr).toContain("the same call again");
    expect(taskbay.withdrawn).toEqual([]);
  });

  test("it stops waiting when the shell that started it is killed", async () => {
    const { start, program, taskbay } = await setUp("claude-code");
    taskbay.verdict = { status: "pending" };
    const { child, ended } = start(
      ["sh", "-c", '"$@" | cat', "sh", process.execPath, program, "hook", "codex", "--wait", "600"],
      {
        input: beforeBash(),
        env: { TASKBAY_URL: taskbay.origin, TASKBAY_TOKEN: TOKEN },
      },
    );
    await expect.poll(() => taskbay.calls).toHaveLength(1);
    child.kill("SIGKILL");
    expect((await ended).stderr).toContain("was not run");
  });

  test.each([
    ["a dead server", ({ taskbay }) => taskbay.close(), "did not answer in time"],
    [
      "a server that never answers",
      ({ taskbay }) => ((taskbay.verdict = new Promise(() => {})), null),
      "did not answer in time",
    ],
  ])("%s blocks", async (_, breakIt, reason) => {
    const rig = await setUp("claude-code");
    await breakIt(rig);
    expect(await rig.hook(beforeBash(), { args: ["--wait", "1"] })).toEqual(blocked(reason));
  });

  test("an answer that it does not know blocks", async () => {
    const { hook, taskbay } = await setUp("claude-code");
    taskbay.verdict = { status: "approved" };
    expect(await hook(beforeBash())).toEqual(blocked("is not Taskbay's"));
  });

  test.each([
    ["a wrong token", beforeBash(), { env: { TASKBAY_TOKEN: "wrong" } }, "not valid"],
    ["no token", beforeBash(), { env: { TASKBAY_TOKEN: "" } }, "TASKBAY_TOKEN"],
    ["no input", "", {}, "not a JSON object"],
    ["input that is cut off", '{"hook_event_name":"PostTool', {}, "not a JSON object"],
    ["input that never ends", null, { args: ["--wait", "1"] }, "aborted"],
    ["another agent's event", beforeGeminiShell(), {}, "no tool event"],
    ["no tool", beforeBash({ tool_name: undefined }), {}, "tool_name"],
    ["no arguments", beforeBash({ tool_input: "ls" }), {}, "tool_input"],
    ["an unknown option", beforeBash(), { args: ["--wiat"] }, "--wiat"],
  ])("%s blocks", async (_, input, options, reason) => {
    const { hook, taskbay } = await setUp("claude-code");
    expect(await hook(input, options)).toEqual(blocked(reason));
    expect(taskbay.calls).toEqual([]);
  });

  test("reviewers get the prompt of this turn, and never that of an earlier one", async () => {
    const { hook, taskbay, write } = await setUp("claude-code");
    const said = (promptId, content, more) => ({ type: "user", promptId, message: { content }, ...more });
    const transcript_path = write(
      "transcript.jsonl",
      lines(
        said("p1", "x".repeat(3_000_000)),
        said("p2", [{ type: "text", text: "Clean the build" }]),
        said("p2", "A skill's text", { isMeta: true }),
        said("p2", [{ type: "tool_result", content: "A tool's output" }]),
      ),
    );
    for (const prompt_id of ["p2", "p3"]) await hook(beforeBash({ transcript_path, prompt_id }));
    await hook(beforeBash({ transcript_path: `${transcript_path}.gone` }));
    expect(taskbay.calls.map(({ context }) => context)).toEqual([
      { "User's last prompt": "Clean the build" },
      undefined,
      undefined,
    ]);
  });
});

describe("after a tool", () => {
  const afterBash = (changes) => beforeBash({ hook_event_name: "PostToolUse", ...changes });
  const afterGemini = (command, tool_response) =>
    beforeGeminiShell({ hook_event_name: "AfterTool", tool_input: { command }, tool_response });

  test("each result goes to its own call, once", async () => {
    const { hook, taskbay, inHome } = await setUp("claude-code");
    for (const tool_use_id of ["a", "b"]) await hook(beforeBash({ tool_use_id }));
    await hook(afterBash({ tool_use_id: "a", session_id: "another" }));
    await hook(afterBash({ tool_use_id: "a", tool_response: { stdout: "gone" } }));
    await hook(afterBash({ tool_use_id: "a" }));
    await hook(afterBash({ tool_use_id: "b", hook_event_name: "PostToolUseFailure", error: "Exit code 1" }));
    expect(taskbay.results).toEqual([
      { id: "call-1", ok: true, output: { stdout: "gone" } },
      { id: "call-2", ok: false, output: "Exit code 1" },
    ]);
    expect(readdirSync(inHome(".claude/taskbay/running"))).toEqual([]);
  });

  test("Gemini CLI's result finds the newest call with the arguments that ran, and the model hears of an edit", async () => {
    const { hook, taskbay } = await setUp("gemini-cli");
    await hook(beforeGeminiShell({ tool_input: { command: "ls" } }));
    await hook(beforeGeminiShell({ tool_input: { command: "pwd", description: "Where" } }));
    taskbay.verdict.args = { command: "ls" };
    await hook(beforeGeminiShell());
    const told = answerIn(await hook(afterGemini("ls", { llmContent: "README" })));
    expect(told.additionalContext).toContain('{"command":"ls"}');
    await hook(afterGemini("pwd", { llmContent: "/srv/app" }));
    expect(taskbay.results.map(({ id, output }) => [id, output])).toEqual([
      ["call-3", "README"],
      ["call-2", "/srv/app"],
    ]);
  });

  test.each([
    [false, { llmContent: "Output: no\nExit Code: 3\nProcess Group PGID: 7" }],
    [false, { llmContent: "Command was cancelled by user before it could complete." }],
    [false, { llmContent: "No.", error: { message: "No." } }],
    [true, { llmContent: "Output: a log\nExit Code: 3\nmore of it\nProcess Group PGID: 7" }],
  ])("Gemini CLI's result is ok: %s for %j", async (ok, response) => {
    const { hook, taskbay } = await setUp("gemini-cli");
    await hook(beforeGeminiShell());
    await hook(afterGemini("rm -r build", response));
    expect(taskbay.results).toMatchObject([{ ok }]);
  });

  test("a Codex command whose exit code is unknown is not reported as a success", async () => {
    const { hook, taskbay } = await setUp("codex");
    await hook(beforeBash());
    expect((await hook(afterBash({ tool_response: "rm: cannot remove" }))).status).toBe(0);
    expect(taskbay.results).toEqual([]);
  });

  test("long output keeps its start and its end", async () => {
    const { hook, taskbay } = await setUp("claude-code");
    await hook(beforeBash());
    await hook(afterBash({ tool_response: `start${"😀".repeat(1_000_000)}end` }));
    expect(taskbay.results[0].output).toMatch(/^start.{3000,4000}\n\[…\]\n.{3000,4000}end$/u);
  });

  test("it never blocks", async () => {
    const { hook, taskbay } = await setUp("claude-code");
    await hook(beforeBash());
    await taskbay.close();
    expect((await hook(afterBash({}), { env: { TASKBAY_TOKEN: "" } })).status).toBe(0);
    expect((await hook(afterBash({ tool_input: null }))).status).toBe(0);
    expect((await hook(afterBash({}))).status).toBe(0);
  });
});
