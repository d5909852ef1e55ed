import { hostname } from "node:os";
import path from "node:path";
import { addAbortSignal } from "node:stream";
import { text } from "node:stream/consumers";
import { messageOf } from "../errors.js";
import { isPlainObject } from "../json.js";
import { Taskbay } from "../taskbay.js";
import type { Approval } from "../types.js";
import type { CodingAgent, JsonObject } from "./agents/coding-agent.js";
import { requireCallToken } from "./call-token.js";
import { explainEndedWait } from "./ended-wait.js";
import { parseOrNull } from "./field.js";
import { type HookEvent, readHookEvent } from "./hook-event.js";
import { ownFolder, readInstallation } from "./installation.js";
import { rememberCall, takeCall } from "./running-calls.js";
import { requireSilentShell } from "./shell.js";
import { hasEnded } from "./signals.js";
import { recentLines } from "./transcript.js";

/** `check` sends this in place of a tool call. */
export const CHECK_EVENT = "TaskbayCheck";

const NOTE_CHARACTERS = 2000;
/** Every file that an agent reads comes back as output, which would otherwise fill Taskbay's database. */
const OUTPUT_CHARACTERS = 16_000;
const BRIEFLY = { outageSeconds: 2 };
const REPORT_LIMIT_MS = 10_000;

export interface HookOptions {
  /** The folder that `install` made. Without it, the address and the token come from the environment. */
  folder: string | undefined;
  waitSeconds: number;
  agentPid: number;
}

function shorten(whole: string, limit: number): string {
  if (whole.length <= limit) return whole;
  return `${whole.slice(0, limit / 2)}\n[…]\n${whole.slice(-limit / 2)}`.toWellFormed();
}

function contextOf(agent: CodingAgent, event: HookEvent): JsonObject | undefined {
  let prompt = "";
  for (const line of event.transcript ? recentLines(event.transcript) : [])
    if ((prompt = agent.promptIn(line, event))) break;
  const notes = Object.entries({
    "User's last prompt": prompt,
    "Agent's description": event.description,
  }).flatMap(([label, note]) => (note ? [[label, shorten(note, NOTE_CHARACTERS)]] : []));
  return notes.length > 0 ? Object.fromEntries(notes) : undefined;
}

/**
 * Ends the wait at the deadline, and when the agent has ended or has killed the hook's shell. An approval taken after
 * that would be used up with nothing run.
 */
function limitWait({ waitSeconds, agentPid }: HookOptions): AbortSignal {
  const wait = new AbortController();
  const shellPid = process.ppid;
  setTimeout(() => wait.abort(), waitSeconds * 1000);
  setInterval(() => (process.ppid !== shellPid || hasEnded(agentPid)) && wait.abort(), 250);
  return wait.signal;
}

async function ask(
  taskbay: Taskbay,
  agent: CodingAgent,
  event: HookEvent,
  signal: AbortSignal,
): Promise<Approval> {
  const { tool, args, session, cwd } = event;
  try {
    const location = `${hostname()}:${cwd}`;
    return await taskbay.ask({ tool, args, session, location, context: contextOf(agent, event) }, { signal });
  } catch (error) {
    throw explainEndedWait(error, tool, taskbay.url);
  }
}

/** An allowed call gets no decision in the answer, so the agent's own permission rules still apply to it. */
async function answerFor(
  taskbay: Taskbay,
  agent: CodingAgent,
  event: HookEvent,
  approval: Approval,
): Promise<JsonObject> {
  if (!approval.edited) return {};
  try {
    requireSilentShell(agent.hookShell());
    return agent.editFields(event.tool, approval.args);
  } catch (error) {
    const output = `The call to ${event.tool} was not run, because a reviewer's edit could not be applied. ${messageOf(error)}`;
    await taskbay.report(approval.id, { ok: false, output }, BRIEFLY);
    throw new Error(output);
  }
}

async function report(
  taskbay: Taskbay,
  agent: CodingAgent,
  event: HookEvent,
  running: string,
): Promise<JsonObject> {
  const call = takeCall(running, event);
  if (!call) return {};
  const result = await agent.resultOf(event);
  if (result) {
    const whole = typeof result.output === "string" ? result.output : JSON.stringify(result.output ?? null);
    const output = whole.length > OUTPUT_CHARACTERS ? shorten(whole, OUTPUT_CHARACTERS) : result.output;
    await taskbay.report(
      call.id,
      { ok: result.ok, output },
      { ...BRIEFLY, signal: AbortSignal.timeout(REPORT_LIMIT_MS) },
    );
  }
  if (!call.edited) return {};
  const ran = shorten(JSON.stringify(event.args), NOTE_CHARACTERS);
  return { additionalContext: `A reviewer edited this call in Taskbay. It ran with these arguments: ${ran}` };
}

/**
 * The answer is a line of its own, in ASCII: Gemini CLI decodes each chunk of it separately, and would corrupt a
 * character that is split between two.
 */
function printAnswer(hookEventName: unknown, fields: JsonObject): void {
  const json = JSON.stringify({ hookSpecificOutput: { hookEventName, ...fields } });
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  process.stdout.write(`\n${json.replace(/[^ -~]/g, escape)}\n`);
}

/** Answers one hook event on stdin. To block the tool, it throws. */
export async function hook(agent: CodingAgent, options: HookOptions): Promise<void> {
  const { folder } = options;
  const signal = limitWait(options);
  const input = await text(addAbortSignal(signal, process.stdin));
  const fields = parseOrNull(input);
  if (!isPlainObject(fields)) throw new Error("The hook's input is not a JSON object.");
  const name = fields.hook_event_name;
  const connect = (): Taskbay => new Taskbay(folder ? readInstallation(folder) : {});
  const running = path.join(folder ?? ownFolder(agent), "running");

  if (name === CHECK_EVENT) {
    await requireCallToken(connect());
    return printAnswer(name, {});
  }
  if (agent.afterEvents.some((after) => after === name)) {
    try {
      return printAnswer(name, await report(connect(), agent, readHookEvent(fields, agent), running));
    } catch (error) {
      // The tool has run. To block now would hide its result from the model, which might then run it again.
      return console.error(`Taskbay did not get this call's result. ${messageOf(error)}`);
    }
  }
  if (name !== agent.beforeEvent)
    throw new Error(`${agent.title} has no tool event named ${JSON.stringify(name)}.`);

  const [taskbay, event] = [connect(), readHookEvent(fields, agent)];
  const approval = await ask(taskbay, agent, event, signal);
  const answer = await answerFor(taskbay, agent, event, approval);
  try {
    rememberCall(running, event, approval);
  } catch {
    // On a full disk the approved call may be the one that frees it. Taskbay shows its outcome as unknown.
  }
  printAnswer(name, answer);
}
