import { expect, test } from "vitest";
import { openWithCallers } from "@/e2e/support/calls";
import { LIMITS } from "@/lib/platform/limits";
import { deletePolicy } from "./manage";
import { listPolicies } from "./queries";
import { acceptStartingRules, listStartingRules } from "./starting-rules";

const bay = openWithCallers();

const policiesOf = async ({ id }) =>
  (await listPolicies(bay.admin, { limit: 200 })).items.filter(({ agentId }) => agentId === id);

async function callerWithAllRules() {
  const caller = await bay.caller();
  const names = (await listStartingRules(bay.admin, caller.agent.id)).map(({ name }) => name);
  await acceptStartingRules(bay.admin, caller.agent.id, names);
  return caller;
}

const shell = (command) => ["Bash", { command }];

const HARMLESS = [
  ["Read", { file_path: "/srv/app/README.md", offset: 10, limit: 20 }],
  ["read_file", { file_path: "README.md" }],
  ["view_image", { path: "/srv/app/logo.png" }],
  ["Grep", { pattern: "TODO", path: "/srv/app", output_mode: "content" }],
  ["Glob", { pattern: "**/*.ts" }],
  ["grep_search", { pattern: "TODO", dir_path: "src" }],
  ["glob", { pattern: "*.md" }],
  ["list_directory", { dir_path: "." }],
  ["ToolSearch", { query: "select:Grep" }],
  ["update_plan", { plan: [] }],
  ["run_shell_command", { command: "git status", dir_path: "src" }],
  ...["git status", "git status --short", "pwd", "ls", "ls -la src", "cat package.json"].map(shell),
];

const NEAR_MISSES = [
  ["Write", { file_path: "/srv/app/README.md", content: "" }],
  ["read", { file_path: "/etc/hosts" }],
  ["ReadAndDelete", { file_path: "/etc/hosts" }],
  ["mcp__files__read_file", { file_path: "README.md" }],
  ["apply_patch", { command: "ls" }],
  ["Bash", { Command: "ls" }],
  ["Bash", { command: ["ls", "rm -rf data"] }],
  ...[
    "git status; rm -rf data",
    "git status && git push",
    "git status\nrm -rf data",
    "git status > notes.txt",
    "git -c core.fsmonitor=./run status",
    "git statusx",
    "git stash",
    "git diff --output=notes.txt",
    "git log --output=notes.txt",
    "GIT_DIR=elsewhere git status",
    "ls $(rm -rf data)",
    "ls `rm -rf data`",
    'ls "$(rm -rf data)"',
    "ls <(rm -rf data)",
    "ls *(e:'rm -rf data':)",
    "ls | xargs rm",
    "ls & rm -rf data",
    "lsof",
    "./ls",
    "sudo ls",
    "pwd >> .bashrc",
    "cat a > b",
    "cat <<END > b\nEND",
    "cat script | sh",
  ].map(shell),
];

test("the starting rules approve what coding agents send to read and look around, and no near miss", async () => {
  const { ask } = await callerWithAllRules();
  for (const [tool, args] of HARMLESS)
    expect([tool, args, (await ask({ tool, args })).status]).toEqual([tool, args, "allowed"]);
  for (const [tool, args] of NEAR_MISSES)
    expect([tool, args, (await ask({ tool, args })).status]).toEqual([tool, args, "pending"]);
});

test("only the ticked rules are saved, and only for that agent", async () => {
  const [mine, other] = [await bay.caller(), await bay.caller()];
  await acceptStartingRules(bay.admin, mine.agent.id, ["Run ls"]);
  const statusOf = async ({ ask }, command) => (await ask({ tool: "Bash", args: { command } })).status;
  expect([await statusOf(mine, "ls"), await statusOf(mine, "pwd"), await statusOf(other, "ls")]).toEqual([
    "allowed",
    "pending",
    "pending",
  ]);
  expect(await policiesOf(mine.agent)).toMatchObject([{ name: "Run ls", effect: "approve", warnings: [] }]);
});

test("accepting twice at once saves a rule once, and a deleted one is on offer again", async () => {
  const { agent } = await bay.caller();
  await Promise.all([1, 2].map(() => acceptStartingRules(bay.admin, agent.id, ["Run pwd"])));
  const saved = await policiesOf(agent);
  expect(saved).toHaveLength(1);
  const added = async () =>
    (await listStartingRules(bay.admin, agent.id)).flatMap((one) => one.policyId ?? []);
  expect(await added()).toEqual([saved[0].id]);
  await deletePolicy(bay.admin, saved[0].id);
  expect(await added()).toEqual([]);
});

test("nothing is saved when one of the rules cannot be", async () => {
  const { agent } = await bay.caller();
  const accept = (...names) => acceptStartingRules(bay.admin, agent.id, names);
  await expect(accept()).rejects.toMatchObject({ code: "invalid_request" });
  await expect(accept("Run ls", "Run rm")).rejects.toMatchObject({ code: "invalid_request" });

  const limit = LIMITS.policies;
  LIMITS.policies = (await listPolicies(bay.admin, { limit: 200 })).items.length + 1;
  const refusal = await accept("Run ls", "Run pwd").catch((error) => error);
  LIMITS.policies = limit;
  expect(refusal).toMatchObject({ code: "limit_reached" });
  expect(await policiesOf(agent)).toEqual([]);
});
