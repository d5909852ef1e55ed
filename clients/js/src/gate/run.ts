import { spawn } from "node:child_process";
import { once } from "node:events";
import { hostname } from "node:os";
import { isatty } from "node:tty";
import { messageOf, NotAllowedError } from "../errors.js";
import { Taskbay } from "../taskbay.js";
import type { Approval, ToolCall, WaitingCall } from "../types.js";
import { commandLine, environmentWithoutToken } from "./shell.js";
import { SIGNALS, statusFor, statusOf } from "./signals.js";

/** EX_NOPERM of sysexits.h, which few commands use themselves. */
export const NOT_RUN = 77;

const COMMIT_VARIABLES = ["GITHUB_SHA", "CI_COMMIT_SHA", "BUILDKITE_COMMIT", "CIRCLE_SHA1", "GIT_COMMIT"];
/** CI kills a cancelled job a few seconds after it has signalled it. */
const GRACE_MS = 3000;

/** Jobs share a runner's folder, so without the commit one job could take the approval of another. */
function location(): string {
  const commit = COMMIT_VARIABLES.map((name) => process.env[name]).find(Boolean);
  return `${hostname()}:${process.cwd()}${commit ? ` at ${commit}` : ""}`;
}

/** The approval, or the signal that ended the wait. */
async function askUntilSignal(taskbay: Taskbay, call: ToolCall): Promise<Approval | NodeJS.Signals> {
  const wait = new AbortController();
  let waiting: WaitingCall | undefined;
  let received: NodeJS.Signals | undefined;
  function stop(signal: NodeJS.Signals): void {
    received = signal;
    // The request may be open already, and only Taskbay's first answer tells which one to withdraw.
    setTimeout(() => wait.abort(), waiting ? 0 : GRACE_MS);
  }
  function onWaiting(call: WaitingCall): void {
    waiting = call;
    if (received) wait.abort();
    else console.error(`Waiting for approval: ${call.url}`);
  }

  for (const signal of SIGNALS) process.on(signal, stop);
  try {
    const approval = await taskbay.ask(call, { signal: wait.signal, onWaiting });
    if (!received) return approval;
    await report(taskbay, approval, false, "It was cancelled before it started.");
    return received;
  } catch (error) {
    if (!(received && error instanceof NotAllowedError)) throw error;
    if (waiting) await withdraw(taskbay, waiting);
    return received;
  } finally {
    for (const signal of SIGNALS) process.off(signal, stop);
  }
}

function withdraw(taskbay: Taskbay, { id, url }: WaitingCall): Promise<void> {
  return taskbay.withdraw(id, { signal: AbortSignal.timeout(GRACE_MS) }).then(
    () => console.error("The request was withdrawn."),
    () => console.error(`The request could not be withdrawn: ${url}`),
  );
}

async function report(taskbay: Taskbay, { id }: Approval, ok: boolean, output: unknown): Promise<void> {
  if (!(await taskbay.report(id, { ok, output }))) console.error("Taskbay did not get the command's result.");
}

/** A reviewer writes an edit as a command line, so only an edit goes through a shell. */
function editedWords({ command, ...others }: Approval["args"]): string[] {
  if (typeof command !== "string" || !command.trim() || Object.keys(others).length > 0)
    throw new Error('The reviewer\'s edit must have the one argument "command", with a command line in it.');
  console.error(`A reviewer edited the command to: ${command}`);
  return ["/bin/sh", "-c", "--", command];
}

/** Runs the command to its end, and passes signals on to it. */
async function execute([program = "", ...args]: string[], inOwnGroup: boolean): Promise<number> {
  function passOn(signal: NodeJS.Signals): void {
    // A terminal sends these to the command too, and many commands take a second one as an order to skip cleaning up.
    const cameFromTerminal = (signal === "SIGINT" || signal === "SIGQUIT") && [0, 1, 2].some(isatty);
    if (inOwnGroup && child.pid) process.kill(-child.pid, signal);
    else if (!cameFromTerminal) child.kill(signal);
  }
  for (const signal of SIGNALS) process.on(signal, passOn);
  const child = spawn(program, args, {
    env: environmentWithoutToken(),
    stdio: "inherit",
    detached: inOwnGroup,
  });
  try {
    await once(child, "exit");
    return statusOf(child);
  } finally {
    for (const signal of SIGNALS) process.off(signal, passOn);
  }
}

/** Runs a command once it is approved, and resolves to the status to exit with. */
export async function run(words: string[], summary: string | undefined): Promise<number> {
  const taskbay = new Taskbay();
  const call = { tool: "run", args: { command: commandLine(words) }, summary, location: location() };
  const approval = await askUntilSignal(taskbay, call);
  if (typeof approval === "string") return statusFor(approval);

  try {
    // A shell does not pass signals on, so it gets a process group that can be signalled as a whole.
    const exitCode = await execute(approval.edited ? editedWords(approval.args) : words, approval.edited);
    await report(taskbay, approval, exitCode === 0, { exitCode });
    return exitCode;
  } catch (error) {
    const output = `The command did not start. ${messageOf(error)}`;
    console.error(output);
    await report(taskbay, approval, false, output);
    if (!(error instanceof Error && "syscall" in error)) return NOT_RUN;
    return "code" in error && error.code === "ENOENT" ? 127 : 126;
  }
}
