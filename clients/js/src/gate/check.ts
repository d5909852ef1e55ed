import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../errors.js";
import type { CodingAgent } from "./agents/coding-agent.js";
import { entriesFor, entryCommands, withEntries } from "./entries.js";
import { field, parseOrNull } from "./field.js";
import { CHECK_EVENT } from "./hook.js";
import { isInstalled, ownFolder, readInstallation, requireIntact } from "./installation.js";
import { readSettings } from "./settings-file.js";
import { requireSilentShell, runAsHook } from "./shell.js";

function requireEntries(agent: CodingAgent): void {
  const inFolder = (name: string): string => path.join(agent.configFolder(), name);
  for (const file of agent.hookFiles.map(inFolder))
    if (withEntries(file, readSettings(file, agent), entriesFor(agent)))
      throw new Error(`The hook's entries in ${file} are missing or changed.`);
  for (const [name, json] of Object.entries(agent.extraFiles ?? {}))
    if (!isDeepStrictEqual(readSettings(inFolder(name), agent), json))
      throw new Error(`${inFolder(name)} is missing or changed.`);
}

async function requireEnabled(agent: CodingAgent): Promise<void> {
  const reasons = await agent.reasonsToSkip(Object.values(entryCommands(agent)));
  if (reasons.length > 0) throw new Error(reasons.join(" "));
}

/** Runs the entry itself, so that this covers its shell, its Node and its token. */
function requireWorkingEntry(agent: CodingAgent): void {
  const [shell, entry] = [agent.hookShell(), entryCommands(agent).before];
  requireSilentShell(shell);
  const broken = runAsHook(shell, entry, "not JSON");
  if (broken.status !== 2 || !broken.stderr.trim())
    throw new Error("The entry does not block a tool when the hook fails.");
  const { status, stdout, stderr } = runAsHook(
    shell,
    entry,
    JSON.stringify({ hook_event_name: CHECK_EVENT }),
  );
  if (status !== 0 || field(parseOrNull(stdout), "hookSpecificOutput", "hookEventName") !== CHECK_EVENT)
    throw new Error(`The hook would block every tool:\n${stderr.trim()}`);
}

/** Throws unless the agent, started in the current folder, would ask Taskbay before each tool. It makes no call. */
export async function check(agent: CodingAgent): Promise<void> {
  const folder = ownFolder(agent);
  try {
    if (!isInstalled(folder)) throw new Error(`It is not installed in ${agent.configFolder()}.`);
    requireEntries(agent);
    requireIntact(folder);
    await requireEnabled(agent);
    requireWorkingEntry(agent);
  } catch (error) {
    throw new Error(`The hook for ${agent.title} is not in force. ${messageOf(error)}`);
  }
  console.log(
    `The hook is in force: ${agent.title} asks ${readInstallation(folder).url} before each tool call.`,
  );
}
