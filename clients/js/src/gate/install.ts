import { rmSync } from "node:fs";
import path from "node:path";
import { messageOf } from "../errors.js";
import { readToken, readUrl } from "../settings.js";
import { Taskbay } from "../taskbay.js";
import type { CodingAgent, JsonObject } from "./agents/coding-agent.js";
import { requireCallToken } from "./call-token.js";
import { check } from "./check.js";
import { entriesFor, entryCommands, withEntries } from "./entries.js";
import {
  type Installation,
  isInstalled,
  ownFolder,
  readInstallation,
  writeInstallation,
} from "./installation.js";
import { formatSettings, readSettings, replaceFile } from "./settings-file.js";

const DEFAULT_WAIT_SECONDS = 30 * 60;

interface Change {
  file: string;
  text: string;
}

/** The new text of each hook file that needs one. */
function planChanges(agent: CodingAgent, entries: Record<string, JsonObject>): Change[] {
  return agent.hookFiles.flatMap((name) => {
    const file = path.join(agent.configFolder(), name);
    const changed = withEntries(file, readSettings(file, agent), entries);
    return changed ? [{ file, text: formatSettings(file, changed) }] : [];
  });
}

/** A token is shown only once, so installing again keeps it, but never for another address. */
function chooseSettings(agent: CodingAgent): Installation {
  const { TASKBAY_URL, TASKBAY_TOKEN } = process.env;
  if (!TASKBAY_TOKEN && isInstalled(ownFolder(agent))) {
    const earlier = readInstallation(ownFolder(agent));
    if (!TASKBAY_URL || readUrl(TASKBAY_URL) === earlier.url) return earlier;
  }
  if (!TASKBAY_URL || !TASKBAY_TOKEN) throw new Error("Set TASKBAY_URL and TASKBAY_TOKEN.");
  return { url: readUrl(TASKBAY_URL), token: readToken(TASKBAY_TOKEN), waitSeconds: DEFAULT_WAIT_SECONDS };
}

/** Finds every obstacle before anything is written. With a token that does not work, the hook would block all tools. */
async function prepare(agent: CodingAgent): Promise<{ settings: Installation; changes: Change[] }> {
  try {
    if (process.platform === "win32") throw new Error("The hook needs a POSIX shell. On Windows, use WSL.");
    const [settings, changes] = [chooseSettings(agent), planChanges(agent, entriesFor(agent))];
    await requireCallToken(new Taskbay(settings));
    return { settings, changes };
  } catch (error) {
    throw new Error(`Nothing was changed. ${messageOf(error)}`);
  }
}

export async function install(agent: CodingAgent, waitSeconds: number | undefined): Promise<void> {
  const { settings, changes } = await prepare(agent);
  writeInstallation(agent, { ...settings, waitSeconds: waitSeconds ?? settings.waitSeconds });
  for (const [name, json] of Object.entries(agent.extraFiles ?? {}))
    replaceFile(path.join(agent.configFolder(), name), `${JSON.stringify(json)}\n`);
  for (const { file, text } of changes) {
    replaceFile(file, text);
    console.log(`Added the hook to ${file}.`);
  }
  await agent.trust?.(Object.values(entryCommands(agent)));
  await check(agent);
  console.log(`Restart any session of ${agent.title} that is already open.`);
}

export function uninstall(agent: CodingAgent): void {
  for (const { file, text } of planChanges(agent, {})) replaceFile(file, text);
  const extraFolders = Object.keys(agent.extraFiles ?? {}).map((name) =>
    path.join(agent.configFolder(), path.dirname(name)),
  );
  for (const folder of [ownFolder(agent), ...extraFolders]) rmSync(folder, { recursive: true, force: true });
  console.log(
    `${agent.title} no longer asks Taskbay. Restart its open sessions, and revoke its token in the console.`,
  );
}
