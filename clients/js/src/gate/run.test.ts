import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { hostname } from "node:os";
import { expect, test } from "vitest";
import { REQUEST_URL, setUpGate } from "@/e2e/support/gate-command";

const TOUCH = ["run", "--", "touch", "ran"];

test("it runs the words as they are, and asks with a command line that a shell reads as the same words", async () => {
  const { gate, taskbay, cwd } = await setUpGate();
  const words = [
    "printf",
    "<%s>",
    "a b",
    "",
    "$HOME",
    "it's",
    "*",
    "x;y",
    "`id`",
    "two\nlines",
    "--",
    "~",
    "a\\b",
  ];
  const printed = words
    .slice(2)
    .map((word) => `<${word}>`)
    .join("");
  const ended = await gate(["run", "--summary", "Release 2", "--", ...words], {
    env: { GITHUB_SHA: "abc123" },
  });
  expect(ended).toEqual({ status: 0, stdout: printed, stderr: "" });
  expect(taskbay.calls).toMatchObject([
    { tool: "run", summary: "Release 2", location: `${hostname()}:${cwd} at abc123` },
  ]);
  expect(execFileSync("sh", ["-c", taskbay.calls[0].args.command], { encoding: "utf8" })).toBe(printed);
  expect(taskbay.results).toEqual([{ id: "call-1", ok: true, output: { exitCode: 0 } }]);
});

test("plain words get no quotes, unless the first would read as a variable", async () => {
  const { gate, taskbay } = await setUpGate();
  await gate(["run", "--", "echo", "--env=prod", "./a/b.sh"]);
  expect((await gate(["run", "--", "A=b", "true"])).status).toBe(127);
  expect(taskbay.calls.map(({ args }) => args.command)).toEqual(["echo --env=prod ./a/b.sh", "'A=b' true"]);
  expect(taskbay.results.map(({ ok }) => ok)).toEqual([true, false]);
});

test("the command gets the input and the environment but not the token, and its status is the result", async () => {
  const { gate, taskbay } = await setUpGate();
  const script = 'cat; echo " $STAGE ${TASKBAY_TOKEN-unset}"; exit 3';
  const ended = await gate(["run", "--", "sh", "-c", script], { input: "to", env: { STAGE: "prod" } });
  expect(ended).toMatchObject({ status: 3, stdout: "to prod unset\n" });
  expect(taskbay.results).toMatchObject([{ ok: false, output: { exitCode: 3 } }]);
});

test("it prints the link while it waits, and then runs the reviewer's edit", async () => {
  const { startGate, taskbay, cwd } = await setUpGate();
  taskbay.verdict = { status: "pending" };
  const { output, ended } = startGate(TOUCH);
  await expect.poll(() => output.stderr).toContain(REQUEST_URL);
  taskbay.verdict = { status: "allowed", args: { command: "touch 'edited one' && echo done" } };
  expect(await ended).toMatchObject({ status: 0, stdout: "done\n" });
  expect(readdirSync(cwd).sort()).toEqual(["README", "edited one"]);
});

test.each([
  ["a refusal", { status: "denied", reason: "Not on a Friday." }, {}, "Not on a Friday."],
  ["a wrong token", { status: "allowed" }, { TASKBAY_TOKEN: "wrong" }, "not valid"],
  ["no token", { status: "allowed" }, { TASKBAY_TOKEN: "" }, "TASKBAY_TOKEN"],
  ["an edit with no command", { status: "allowed", args: { command: " " } }, {}, "one argument"],
  [
    "an edit with more than it can apply",
    { status: "allowed", args: { command: "touch ran", cwd: "/" } },
    {},
    "one argument",
  ],
])("%s runs nothing", async (_, verdict, env, reason) => {
  const { gate, taskbay, cwd } = await setUpGate();
  taskbay.verdict = verdict;
  expect(await gate(TOUCH, { env })).toMatchObject({ status: 77, stderr: expect.stringContaining(reason) });
  expect(readdirSync(cwd)).toEqual(["README"]);
});

test.each([[["run"]], [["run", "--"]], [["run", "touch", "ran"]], [["run", "touch", "--", "ran"]]])(
  "%j asks nothing",
  async (args) => {
    const { gate, taskbay } = await setUpGate();
    expect((await gate(args)).status).toBe(77);
    expect(taskbay.calls).toEqual([]);
  },
);

test("Ctrl-C while it waits withdraws the request", async () => {
  const { startGate, taskbay, cwd } = await setUpGate();
  taskbay.verdict = { status: "pending" };
  const { child, output, ended } = startGate(TOUCH);
  await expect.poll(() => output.stderr).toContain(REQUEST_URL);
  child.kill("SIGINT");
  expect((await ended).status).toBe(130);
  expect(taskbay.withdrawn).toEqual(["call-1"]);
  expect(readdirSync(cwd)).toEqual(["README"]);
});

test("a signal before the first answer still withdraws the request", async () => {
  const { startGate, taskbay } = await setUpGate();
  const { child, ended } = startGate(TOUCH);
  taskbay.verdict = { then: (answer) => (child.kill("SIGTERM"), answer({ status: "pending" })) };
  expect((await ended).status).toBe(143);
  expect(taskbay.withdrawn).toEqual(["call-1"]);
});

const WAITS =
  "process.on('SIGTERM', () => (console.log('stopping'), process.exit(5))); console.log('ready'); setTimeout(() => {}, 100_000)";

test.each([
  ["the command", undefined, 5],
  ["every process of an edit", { command: `"$NODE" -e "${WAITS}"; echo not stopped` }, 143],
])("a signal is passed on to %s", async (_, edit, exitCode) => {
  const { startGate, taskbay } = await setUpGate();
  if (edit) taskbay.verdict.args = edit;
  const { child, output, ended } = startGate(["run", "--", process.execPath, "-e", WAITS], {
    env: { NODE: process.execPath },
  });
  await expect.poll(() => output.stdout).toBe("ready\n");
  child.kill("SIGTERM");
  expect(await ended).toMatchObject({ status: exitCode, stdout: "ready\nstopping\n" });
  expect(taskbay.results).toMatchObject([{ ok: false, output: { exitCode } }]);
});
