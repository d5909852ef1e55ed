// The real coding agents with scripted models, under the settings that `taskbay-gate install` wrote, and the real server.
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { hostname, tmpdir } from "node:os";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { addCaller } from "../support/callers";
import { startServer } from "../support/command";
import { eventually } from "../support/eventually";
import { newStore } from "../support/store";
import { CODING_AGENTS, PROGRAMS, PROMPT } from "./support/coding-agents";
import { runIsolated } from "./support/isolated";

const GATE = path.resolve(import.meta.dirname, "../../clients/js/dist/gate.js");
const PAGE = readFileSync(path.resolve(import.meta.dirname, "../../docs/coding-agents.md"), "utf8");
const [INSTALL, RUN] = Array.from(PAGE.matchAll(/^```sh\n([^]*?)^```/gm), ([, snippet]) => snippet);

const scratch = realpathSync(mkdtempSync(path.join(tmpdir(), "taskbay-agents-")));
let server;
beforeAll(async () => void (server = await startServer(await newStore())));
afterAll(async () => {
  await server?.stop();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
});

/** A user's machine, with a home folder whose name needs quoting, and a caller of its own in Taskbay. */
async function newMachine(name?) {
  const agent = CODING_AGENTS[name];
  const root = mkdtempSync(path.join(scratch, "m-"));
  const [home, cwd] = [path.join(root, `Jo's "home" $PATH`), path.join(root, "project")];
  function write(file, content, mode?) {
    mkdirSync(path.dirname(path.resolve(home, file)), { recursive: true });
    writeFileSync(path.resolve(home, file), content, { mode });
  }
  for (const folder of [home, cwd]) mkdirSync(folder);
  for (const [file, content] of Object.entries(agent?.files ?? {})) write(file, content);
  const caller = await addCaller(server, path.basename(root));
  const taskbayPort = Number(new URL(server.url).port);
  const env = { HOME: home, TMPDIR: root, PATH: `${PROGRAMS}:${process.env.PATH}` };

  // `install` and `check` start Codex, so they run in the namespace too.
  const asUser = (command, more?) =>
    runIsolated(command, {
      cwd,
      ports: [taskbayPort],
      env: { ...env, TASKBAY_URL: server.url, TASKBAY_TOKEN: caller.token, ...more },
    });
  const npm = {
    npm_config_cache: `${root}/npm`,
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
  const gate = (args, more?) => asUser([process.execPath, GATE, ...args], more);

  return {
    caller,
    home,
    cwd,
    write,
    gate,
    /** Runs a snippet of the docs, and then empties npx's cache. */
    paste: (snippet) =>
      asUser(["sh", "-c", snippet], npm).finally(() => rmSync(npm.npm_config_cache, { recursive: true })),
    install: async (...options) =>
      expect(await gate(["install", name, ...options])).toMatchObject({ status: 0 }),
    files: () =>
      Object.fromEntries(
        readdirSync(cwd)
          .filter((file) => !file.startsWith("."))
          .map((file) => [file, readFileSync(path.join(cwd, file), "utf8")]),
      ),

    /** The model runs these commands one after another. This resolves to what it was told about each. */
    async takeTurn(commands, { description = "Tidy", ownPrompts = "off", serverIsUp = true } = {}) {
      const model = await agent.startModel(commands.map((command) => agent.shellCall(command, description)));
      const { status, stderr } = await runIsolated(
        [...agent.command(model), ...agent.ownPrompts[ownPrompts]],
        {
          cwd,
          env: { ...env, ...agent.env(model) },
          ports: [model.port, ...(serverIsUp ? [taskbayPort] : [])],
        },
      ).finally(model.close);
      // A turn that broke off would run nothing either.
      expect([status, model.results.length], stderr).toEqual([0, commands.length]);
      return { told: model.results, conversation: JSON.stringify(model.lastRequest) };
    },
    async decideNext(outcome, args?) {
      const { id, approvalId } = await eventually(async () => {
        const waiting = (await caller.calls()).find(({ verdict }) => verdict === "waiting");
        expect(waiting).toBeDefined();
        return waiting;
      });
      await caller.decide(approvalId, outcome, args);
      return id;
    },
  };
}

const detailsOf = async (id) => (await server.api("GET", `/calls/${id}`)).body;

describe.concurrent.each(Object.keys(CODING_AGENTS))("%s", (name) => {
  test("approving runs the tool once, an edit runs the edited call, and a rejection runs nothing", async () => {
    const machine = await newMachine(name);
    expect(await machine.paste(INSTALL.replace("claude-code", name))).toMatchObject({ status: 0 });

    const turn = machine.takeTurn(["echo once >> approved", "touch proposed", "touch rejected"]);
    const approved = await machine.decideNext("approve");
    const edited = await machine.decideNext("edit", { command: "echo né >> edited; echo oops; exit 3" });
    const rejected = await machine.decideNext("reject");
    const { told, conversation } = await turn;

    expect(machine.files()).toEqual({ approved: "once\n", edited: "né\n" });
    expect(conversation).toMatch(/A reviewer edited this call[^}]+echo oops/);
    expect(told[2]).toContain("Because.");
    expect(await machine.caller.calls()).toHaveLength(3);
    expect(await detailsOf(approved)).toMatchObject({
      location: `${hostname()}:${machine.cwd}`,
      result: { ok: true },
    });
    const failed = await detailsOf(edited);
    expect([failed.result?.ok, JSON.stringify(failed.output)]).toEqual([
      false,
      expect.stringContaining("oops"),
    ]);
    expect(await detailsOf(rejected)).toMatchObject({
      context: { "User's last prompt": PROMPT },
      result: null,
    });
  });

  test("a call that outwaits the hook is picked up by the same call, however the model describes it", async () => {
    const machine = await newMachine(name);
    await machine.install("--wait", "8");
    const { told } = await machine.takeTurn(["echo once >> ran"]);
    const [{ url }] = await machine.caller.calls();
    expect([told, machine.files()]).toEqual([[expect.stringContaining(url)], {}]);

    await machine.decideNext("approve");
    await machine.takeTurn(["echo once >> ran"], { description: "Try again" });
    expect(machine.files()).toEqual({ ran: "once\n" });
    expect(await machine.caller.calls()).toHaveLength(1);
  });

  test("a dead server or a broken hook runs nothing, even where a rule approves", async () => {
    const machine = await newMachine(name);
    await machine.caller.policy({
      effect: "approve",
      tool: "*",
    });
    await machine.install("--wait", "1");
    expect((await machine.takeTurn(["touch ran"], { serverIsUp: false })).told).toEqual([
      expect.stringContaining("did not answer"),
    ]);

    machine.write(`${CODING_AGENTS[name].folder}/taskbay/taskbay-gate.mjs`, "console.log('stray')");
    expect((await machine.takeTurn(["touch ran"])).told).toEqual([
      expect.stringContaining("Taskbay has not allowed"),
    ]);
    expect(machine.files()).toEqual({});
  });
});

describe.concurrent("each agent's own ways", () => {
  test("an approval, with an edit or without, does not skip Claude Code's own permission check", async () => {
    const machine = await newMachine("claude-code");
    await machine.install();
    const turn = machine.takeTurn(["touch one", "touch two"], { ownPrompts: "on" });
    await machine.decideNext("approve");
    await machine.decideNext("edit", { command: "touch edited" });
    await turn;
    expect(machine.files()).toEqual({});
  });

  test("Codex trusts only Taskbay's entries, and check tells when it would skip them", async () => {
    const machine = await newMachine("codex");
    const usersOwn = { hooks: [{ type: "command", command: "true" }] };
    machine.write(".codex/hooks.json", JSON.stringify({ hooks: { PreToolUse: [usersOwn] } }));
    await machine.install();
    const config = readFileSync(`${machine.home}/.codex/config.toml`, "utf8");
    expect(config).toContain("# The user's own comment");
    expect(config.match(/\w+_tool_use:\d/g).sort()).toEqual(["post_tool_use:0", "pre_tool_use:1"]);

    for (const [from, to, reason] of [
      ["[features]", "[features]\nhooks = false", "does not load"],
      ["enabled = true", "enabled = false", "turned off"],
      ["sha256:", "sha256:0", "does not trust"],
    ]) {
      machine.write(".codex/config.toml", config.replace(from, to));
      expect(await machine.gate(["check", "codex"])).toMatchObject({
        status: 1,
        stderr: expect.stringContaining(reason),
      });
    }
    await machine.install();
  });

  test("Gemini CLI asks through the extension when it skips the hooks in its settings", async () => {
    const machine = await newMachine("gemini-cli");
    await machine.install();
    machine.write(".gemini/settings.json", CODING_AGENTS["gemini-cli"].files[".gemini/settings.json"]);
    const turn = machine.takeTurn(["touch ran"]);
    await machine.decideNext("reject");
    expect([(await turn).told, machine.files()]).toEqual([[expect.stringContaining("Because.")], {}]);
  });

  test("install refuses a key with which the agent could approve its own calls", async () => {
    const machine = await newMachine("claude-code");
    const ended = await machine.gate(["install", "claude-code"], { TASKBAY_TOKEN: server.key });
    expect(ended).toMatchObject({ status: 1, stderr: expect.stringContaining("scope") });
    expect(readdirSync(machine.home)).toEqual([]);
  });
});

describe.concurrent("run", () => {
  test("a rule on the command line approves the command of the docs, and no other", async () => {
    const machine = await newMachine();
    machine.write("../project/deploy.sh", '#!/bin/sh\necho "to $*"; exit 4', 0o755);
    await machine.caller.policy({
      effect: "approve",
      tool: "run",
      conditions: [/`(command runs .*?)`/.exec(PAGE)[1]],
    });
    expect(await machine.paste(RUN)).toMatchObject({ status: 4, stdout: "to production\n" });
    const quoted = await machine.gate(["run", "--", "./deploy.sh", "production", "it's; $(here)"]);
    expect(quoted).toMatchObject({ status: 4, stdout: "to production it's; $(here)\n" });

    const refused = machine.gate(["run", "--", "./deploy.sh", "production now"]);
    const { url } = await detailsOf(await machine.decideNext("reject"));
    expect(await refused).toMatchObject({ status: 77, stdout: "", stderr: expect.stringContaining(url) });
  });

  test("an edit runs in place of the command, and its result is recorded", async () => {
    const machine = await newMachine();
    const ended = machine.gate(["run", "--", "touch", "proposed"]);
    const id = await machine.decideNext("edit", { command: "touch edited" });
    expect([(await ended).status, machine.files()]).toEqual([0, { edited: "" }]);
    expect(await detailsOf(id)).toMatchObject({ result: { ok: true }, output: { exitCode: 0 } });
  });
});
