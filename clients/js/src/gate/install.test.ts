import { execSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { describe, expect, test } from "vitest";
import { beforeBash, setUpGate, TOKEN } from "@/e2e/support/gate-command";

const SETTINGS = ".claude/settings.json";
const OWN = ".claude/taskbay";
const USERS_HOOK = { matcher: "Edit", hooks: [{ type: "command", command: "prettier --check" }] };
const NO_SETTINGS = { env: { TASKBAY_URL: "", TASKBAY_TOKEN: "" } };

const failed = (reason) => ({ status: 1, stderr: expect.stringContaining(reason) });
const modeOf = (file) => statSync(file).mode & 0o777;

async function installed(name = "claude-code") {
  const rig = await setUpGate();
  expect(await rig.gate(["install", name])).toMatchObject({ status: 0, stderr: "" });
  function change(file, edit) {
    const json = JSON.parse(rig.read(file));
    edit(json);
    rig.write(file, json);
  }
  function runEntry(input, env?) {
    const [{ command }] = JSON.parse(rig.read(SETTINGS)).hooks[input.hook_event_name][0].hooks;
    return rig.start(["/bin/sh", "-c", command], { input, env }).ended;
  }
  return { ...rig, change, runEntry };
}

describe("install", () => {
  test("keeps the user's settings, hooks, link, mode and indentation, and uninstall gives them back", async () => {
    const { gate, write, read, inHome } = await setUpGate();
    const settings = { model: "a // b", hooks: { Stop: [], PreToolUse: [USERS_HOOK] } };
    const original = `${JSON.stringify(settings, null, "\t")}\n`;
    chmodSync(write("dotfiles/claude.json", original), 0o664);
    write(".claude/CLAUDE.md", "");
    symlinkSync("../dotfiles/claude.json", inHome(SETTINGS));

    expect((await gate(["install", " Claude-Code "])).status).toBe(0);
    const first = read("dotfiles/claude.json");
    expect(JSON.parse(first)).toMatchObject({
      model: "a // b",
      hooks: { Stop: [], PreToolUse: [USERS_HOOK, { matcher: "*" }] },
    });
    expect([lstatSync(inHome(SETTINGS)).isSymbolicLink(), modeOf(inHome(SETTINGS))]).toEqual([true, 0o664]);
    expect(readdirSync(inHome("dotfiles"))).toEqual(["claude.json"]);

    expect((await gate(["install", "claude-code", "--wait", "60"], NO_SETTINGS)).status).toBe(0);
    expect(read(SETTINGS)).toBe(first);

    expect((await gate(["uninstall", "claude-code"])).status).toBe(0);
    expect(read(SETTINGS)).toBe(original);
    expect(existsSync(inHome(OWN))).toBe(false);
  });

  test("repairs a changed entry in its place, and keeps a hook that the user put beside it", async () => {
    const { gate, read, change } = await installed();
    const { hooks } = JSON.parse(read(SETTINGS));
    change(SETTINGS, ({ hooks: { PreToolUse, PostToolUse } }) => {
      PreToolUse[0].matcher = "Bash";
      PreToolUse.push(USERS_HOOK);
      PostToolUse[0].hooks.push(...USERS_HOOK.hooks);
    });
    expect((await gate(["install", "claude-code"])).status).toBe(0);
    expect(JSON.parse(read(SETTINGS)).hooks).toEqual({
      ...hooks,
      PreToolUse: [...hooks.PreToolUse, USERS_HOOK],
      PostToolUse: [{ ...USERS_HOOK, matcher: "*" }, ...hooks.PostToolUse],
    });
  });

  test("keeps the token in one file, which only its owner reads and Git ignores", async () => {
    const { home, inHome, read } = await installed();
    const files = readdirSync(home, { recursive: true }).filter((name) => statSync(inHome(name)).isFile());
    expect(files.filter((name) => read(name).includes(TOKEN))).toEqual([`${OWN}/installation.json`]);
    expect([modeOf(inHome(OWN)), modeOf(inHome(`${OWN}/installation.json`))]).toEqual([0o700, 0o600]);
    expect(read(`${OWN}/.gitignore`)).toBe("*\n");
  });

  test("does not send the kept token to another address", async () => {
    const { gate, taskbay } = await installed();
    const env = { TASKBAY_URL: `${taskbay.origin}/other`, TASKBAY_TOKEN: "" };
    expect(await gate(["install", "claude-code"], { env })).toMatchObject(failed("TASKBAY_TOKEN"));
  });

  test.each([
    ["claude-code", "CLAUDE_CONFIG_DIR", "elsewhere/settings.json"],
    ["gemini-cli", "GEMINI_CLI_HOME", "elsewhere/.gemini/settings.json"],
    ["codex", "CODEX_HOME", "elsewhere/hooks.json"],
  ])("for %s follows %s", async (name, variable, file) => {
    const { gate, read, inHome, home, write } = await setUpGate();
    write("bin/codex", "#!/bin/sh\n", 0o755);
    await gate(["install", name], {
      env: { [variable]: inHome("elsewhere"), PATH: `${inHome("bin")}:${process.env.PATH}` },
    });
    expect(read(file)).toContain("taskbay-gate.sh");
    expect(readdirSync(home).sort()).toEqual(["bin", "elsewhere", "npx-cache", "project"]);
  });

  test("fails when Codex is not there to trust the hook", async () => {
    const { gate, cwd } = await setUpGate();
    expect(await gate(["install", "codex"], { env: { PATH: cwd } })).toMatchObject(failed("Put it on PATH"));
  });

  test.each([
    ["comments", '{\n  // Mine\n  "theme": "dark"\n}', "has comments"],
    ["a byte order mark", '\uFEFF{"theme": "dark"}', "byte order mark"],
    ["another encoding", Buffer.from('{"theme": "é"}', "latin1"), "not UTF-8"],
    ["a comma too many", '{"theme": "dark",}', "not a JSON object"],
    ["hooks of another shape", '{"hooks": []}', "not an object"],
    ["an event of another shape", '{"hooks": {"AfterTool": {}}}', "not a list"],
  ])("leaves settings with %s untouched", async (_, content, reason) => {
    const { gate, write, inHome } = await setUpGate();
    const file = write(".gemini/settings.json", content);
    expect(await gate(["install", "gemini-cli"])).toMatchObject(failed(reason));
    expect(readFileSync(file)).toEqual(Buffer.from(content));
    expect(readdirSync(inHome(".gemini"))).toEqual(["settings.json"]);
  });

  test("writes nothing with a token that does not work", async () => {
    const { gate, inHome } = await setUpGate();
    expect(await gate(["install", "claude-code"], { env: { TASKBAY_TOKEN: "wrong" } })).toMatchObject(
      failed("not valid"),
    );
    expect(existsSync(inHome(".claude"))).toBe(false);
  });
});

describe("the entry that install writes", () => {
  const ALLOWED = {
    status: 0,
    stdout: '{"hookSpecificOutput":{"hookEventName":"PreToolUse"}}\n',
    stderr: "",
  };
  const loseNode = ({ write, read }) =>
    write(`${OWN}/taskbay-gate.sh`, read(`${OWN}/taskbay-gate.sh`).replace(/^node=.*/m, "node=/gone"));

  test("works without npx's copy, and whatever the project's environment says", async () => {
    const { runEntry, program } = await installed();
    rmSync(program);
    const env = { TASKBAY_TOKEN: "another", NODE_OPTIONS: "--require ./missing.js" };
    expect(await runEntry(beforeBash(), env)).toEqual(ALLOWED);
  });

  test("takes Node from PATH when its own is gone, and drops what a wrapper prints", async () => {
    const rig = await installed();
    loseNode(rig);
    rig.write("bin/node", `#!/bin/sh\nprintf '{"using": 20}\\nNode 20'\nexec "$REAL" "$@"`, 0o755);
    const env = { PATH: `${rig.inHome("bin")}:${process.env.PATH}`, REAL: process.execPath };
    expect(await rig.runEntry(beforeBash(), env)).toEqual(ALLOWED);
  });

  test("stops waiting when the agent is killed", async () => {
    const { start, read, taskbay } = await installed();
    taskbay.verdict = { status: "pending" };
    const [{ command }] = JSON.parse(read(SETTINGS)).hooks.PreToolUse[0].hooks;
    const agent = start(["sh", "-c", 'sh -c "$0"; true', command], { input: beforeBash() });
    await expect.poll(() => taskbay.calls).toHaveLength(1);
    agent.child.kill("SIGKILL");
    expect((await agent.ended).stderr).toContain("was not run");
  });

  const replaceProgram =
    (code) =>
    ({ write }) =>
      write(`${OWN}/taskbay-gate.mjs`, code);
  const remove =
    (name) =>
    ({ inHome }) =>
      rmSync(inHome(`${OWN}/${name}`));
  test.each([
    ["no launcher", remove("taskbay-gate.sh")],
    ["no program", remove("taskbay-gate.mjs")],
    ["no token file", remove("installation.json")],
    ["no Node", loseNode],
    ["an empty program", replaceProgram("")],
    ["a crash", replaceProgram("throw new Error()")],
    ["a kill", replaceProgram("process.kill(process.pid, 'SIGKILL')")],
    ["stray output", replaceProgram("console.log('{}')")],
    ["half an answer", replaceProgram(`console.log('{"hookSpecificOutput":{"hookEv')`)],
  ])("blocks before a tool, and not after it, with %s", async (_, breakIt) => {
    const rig = await installed();
    breakIt(rig);
    symlinkSync(execSync("command -v grep").toString().trim(), rig.inHome("project/grep"));
    const env = { PATH: rig.cwd };
    expect(await rig.runEntry(beforeBash(), env)).toEqual({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining("Taskbay has not allowed"),
    });
    expect((await rig.runEntry(beforeBash({ hook_event_name: "PostToolUse" }), env)).status).toBe(0);
  });
});

describe("check", () => {
  const GEMINI = ".gemini/settings.json";
  const changeEntry =
    (fields) =>
    ({ change }) =>
      change(SETTINGS, ({ hooks }) => Object.assign(hooks.PreToolUse[0].hooks[0], fields));

  test("passes with no settings in the environment, reads comments where the agent does, and makes no call", async () => {
    const { gate, taskbay, write, read } = await installed("gemini-cli");
    write(GEMINI, `// Mine\n${read(GEMINI)}`);
    expect(await gate(["check", "gemini-cli"], NO_SETTINGS)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(taskbay.origin),
    });
    expect(taskbay.calls).toEqual([]);
  });

  test.each([
    ["claude-code", "not installed", ({ inHome }) => rmSync(inHome(OWN), { recursive: true })],
    ["claude-code", "missing or changed", ({ write }) => write(SETTINGS, {})],
    ["claude-code", "missing or changed", changeEntry({ timeout: 5 })],
    ["claude-code", "missing or changed", changeEntry({ async: true })],
    ["claude-code", "has changed since", ({ write }) => write(`${OWN}/taskbay-gate.mjs`, "")],
    [
      "claude-code",
      "may read the token",
      ({ inHome }) => chmodSync(inHome(`${OWN}/installation.json`), 0o644),
    ],
    [
      "claude-code",
      "disableAllHooks",
      ({ write }) => write("project/.claude/settings.local.json", { disableAllHooks: true }),
    ],
    [
      "claude-code",
      "not valid",
      ({ change }) => change(`${OWN}/installation.json`, (record) => (record.token = "old")),
    ],
    ["claude-code", "not available", ({ taskbay }) => taskbay.close()],
    [
      "gemini-cli",
      "hooksConfig.enabled",
      ({ write }) => write(`project/${GEMINI}`, { hooksConfig: { enabled: false } }),
    ],
    [
      "gemini-cli",
      "hooksConfig.disabled",
      ({ change }) => change(GEMINI, (all) => (all.hooksConfig = { disabled: ["taskbay-ask"] })),
    ],
    [
      "gemini-cli",
      "missing or changed",
      ({ inHome }) => rmSync(inHome(".gemini/extensions/taskbay/gemini-extension.json")),
    ],
  ])("for %s fails with: %s (%#)", async (name, reason, breakIt) => {
    const rig = await installed(name);
    await breakIt(rig);
    expect(await rig.gate(["check", name])).toMatchObject(failed(reason));
  });

  test("fails when the shell prints a greeting", async () => {
    const { gate, write } = await installed("gemini-cli");
    write("project/greet.sh", "echo Welcome");
    expect(await gate(["check", "gemini-cli"], { env: { BASH_ENV: "greet.sh" } })).toMatchObject(
      failed("startup file"),
    );
  });
});
