import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { addCaller } from "../support/callers";
import { startServer } from "../support/command";
import { freePort } from "../support/ports";
import { newStore } from "../support/store";
import { runIsolated } from "./support/isolated";
import { installClient, snippetUnder, waitingCall, withoutTypes } from "./support/js-project";
import { claudeEnvironment, startAnthropicModel } from "./support/scripted-model";

// The recipes of docs/javascript.md, word for word, with the real frameworks and scripted models.

const PACKAGES = path.join(import.meta.dirname, "frameworks");
const HEADINGS = {
  langchain: "LangChain and LangGraph",
  langgraph: "LangChain and LangGraph",
  "openai-agents": "OpenAI Agents",
  "vercel-ai": "Vercel AI SDK",
};
const CLAUDE_RECIPE = `${snippetUnder("Claude Agent SDK")}for await (const message of messages) console.log(message.type);`;

const scratch = mkdtempSync(path.join(tmpdir(), "taskbay-recipes-"));
let server, project;

// The tests of a dead server spend their time waiting, so the others pass beside them.
vi.setConfig({ maxConcurrency: 7 });

beforeAll(async () => {
  server = await startServer(await newStore());
  project = await installClient(path.join(scratch, "project"), server);
  symlinkSync(path.join(PACKAGES, "node_modules"), path.join(scratch, "node_modules"));
  for (const file of readdirSync(PACKAGES).filter((name) => name.endsWith(".mjs")))
    cpSync(path.join(PACKAGES, file), path.join(project.folder, file));
  for (const [name, heading] of Object.entries(HEADINGS)) {
    const source = `import { model } from "./${name}.mjs";
      import { refundOrder } from "./refunds.mjs";
      ${snippetUnder(heading)}
      export { agent, refund };`;
    project.write(`${name}-recipe.ts`, source);
    project.write(`${name}-recipe.mjs`, withoutTypes(source));
  }
  project.write("claude-recipe.ts", CLAUDE_RECIPE);
});

afterAll(async () => {
  await server?.stop();
  rmSync(scratch, { recursive: true });
});

/** Runs Node in a new folder, which is also its home, and reads which amounts were refunded there. */
async function runNode(args, { url, token }, { env, ports = [], prepare } = {}) {
  const cwd = mkdtempSync(path.join(project.folder, "run-"));
  prepare?.(cwd);
  const { status, stdout, stderr } = await runIsolated([process.execPath, ...args], {
    cwd,
    env: { HOME: cwd, TMPDIR: cwd, TASKBAY_URL: url, TASKBAY_TOKEN: token, ...env },
    ports: [Number(new URL(server.url).port), ...ports],
  });
  expect(status, stderr).toBe(0);
  const file = path.join(cwd, "refunds.txt");
  return {
    stdout,
    refunds: existsSync(file) ? readFileSync(file, "utf8").trim().split("\n").map(Number) : [],
  };
}

const toolRecipe = (name) => ({
  name,
  edit: { order: "A-17", amount: 25 },
  async converse(taskbay, mode = "finish") {
    const { stdout, refunds } = await runNode(
      [path.join(project.folder, "converse.mjs"), name, mode],
      taskbay,
    );
    return { told: stdout.trim(), refunds };
  },
});

const refundCommand = (amount) => ({ command: `echo ${amount} >> refunds.txt; echo Refunded ${amount}` });

const claude = {
  name: "Claude Agent SDK",
  edit: refundCommand(25),
  /** Its own permissions allow the call, so only the recipe stands in the way. */
  async converse(taskbay, source = CLAUDE_RECIPE, permissions = { allow: ["Bash"] }) {
    const model = await startAnthropicModel([{ name: "Bash", args: refundCommand(40) }]);
    const { refunds } = await runNode(["recipe.mjs"], taskbay, {
      env: claudeEnvironment(model),
      ports: [model.port],
      prepare(home) {
        writeFileSync(path.join(home, "recipe.mjs"), withoutTypes(source));
        mkdirSync(path.join(home, ".claude"));
        writeFileSync(path.join(home, ".claude/settings.json"), JSON.stringify({ permissions }));
      },
    }).finally(model.close);
    return { told: model.results[0], refunds };
  },
};

const TOOL_RECIPES = Object.keys(HEADINGS).map(toolRecipe);
const RECIPES = [...TOOL_RECIPES, claude];

const newCaller = async () => ({ ...(await addCaller(server, crypto.randomUUID())), url: server.url });

async function reviewed(converse, outcome, args) {
  const caller = await newCaller();
  const review = async () => {
    const { approvalId } = await waitingCall(caller);
    await caller.decide(approvalId, outcome, args);
  };
  const [ended] = await Promise.all([converse(caller), review()]);
  return { ...ended, calls: await caller.calls() };
}

describe.concurrent("the recipes", () => {
  test.each(RECIPES)("$name: a dead server runs nothing", async ({ converse }) => {
    const ended = await converse({ url: `http://127.0.0.1:${await freePort()}`, token: "unused" });
    expect(ended).toEqual({ refunds: [], told: expect.stringMatching(/was not run.*is not available/) });
  });

  test("compile against the frameworks' types", async () => {
    const files = [...Object.keys(HEADINGS), "claude"].map((name) => `${name}-recipe.ts`);
    expect(await project.typeErrors(files, { allowJs: true, skipLibCheck: true, types: ["node"] })).toBe("");
  });

  test.each(RECIPES)("$name: approving runs the tool once", async (recipe) => {
    expect(await reviewed(recipe.converse, "approve")).toMatchObject({
      refunds: [40],
      told: expect.stringContaining("Refunded 40"),
      calls: [{ verdict: "allowed", ...(recipe !== claude && { result: { ok: true } }) }],
    });
  });

  test.each(RECIPES)("$name: an edit runs the edited call", async ({ converse, edit }) => {
    expect(await reviewed(converse, "edit", edit)).toMatchObject({
      refunds: [25],
      told: expect.stringContaining("Refunded 25"),
    });
  });

  test.each(RECIPES)("$name: rejecting runs nothing, and the model learns why", async ({ converse }) => {
    expect(await reviewed(converse, "reject")).toMatchObject({
      refunds: [],
      told: expect.stringMatching(/was not run.*Because\./),
    });
  });

  test.each(TOOL_RECIPES)("$name: a cancelled run stops waiting", async ({ converse }) => {
    const caller = await newCaller();
    expect(await converse(caller, "cancel")).toEqual({ refunds: [], told: "Cancelled" });
    expect(await caller.calls()).toMatchObject([{ verdict: "waiting" }]);
  });

  test("Claude Agent SDK: without the hook the tool runs, and with a hook that times out it does not", async () => {
    const caller = await newCaller();
    const [unhooked, impatient] = [
      CLAUDE_RECIPE.replace("[askTaskbay]", "[]"),
      CLAUDE_RECIPE.replace("86_400", "1"),
    ];
    expect(await claude.converse(caller, unhooked)).toMatchObject({ refunds: [40] });
    expect(await claude.converse(caller, impatient)).toEqual({
      refunds: [],
      told: expect.stringMatching(/hook/i),
    });
  });

  test("Claude Agent SDK: an approval needs no permission of the SDK's own", async () => {
    const converse = (caller) => claude.converse(caller, CLAUDE_RECIPE, {});
    expect(await reviewed(converse, "approve")).toMatchObject({ refunds: [40] });
  });
});
