// The entries by which an agent's settings start the hook.
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isPlainObject } from "../json.js";
import type { CodingAgent, JsonObject } from "./agents/coding-agent.js";
import { field, itemsOf } from "./field.js";
import { LAUNCHER, ownFolder } from "./installation.js";
import { commandLine } from "./shell.js";

export const LONGEST_WAIT_SECONDS = 24 * 60 * 60;
/** An agent may run the tool when its own time-out comes, so the hook's deadline has to come first. */
const TIMEOUT_SECONDS = { before: 2 * LONGEST_WAIT_SECONDS, after: 30 };

/**
 * All three agents run the tool when a hook fails in any way but exit 2 with a message. So only the hook's answer counts
 * as success: grep fails without it, whatever is missing or crashed, and drops any other output.
 */
export function entryCommands(agent: CodingAgent): { before: string; after: string } {
  // Gemini CLI expands $NAME in its settings even inside quotes, so the quotes close after each dollar sign.
  const start = commandLine(["/bin/sh", path.join(ownFolder(agent), LAUNCHER)]).replaceAll("$", () => "$''");
  const answer = `${start} --agent-pid $PPID | GREP_OPTIONS= grep -x '{"hookSpecificOutput":.*}}'`;
  return {
    before: `${answer} || { echo 'Taskbay has not allowed this call.' >&2; exit 2; }`,
    after: `${answer} || true`,
  };
}

/** By event, the group of hooks that Taskbay adds. */
export function entriesFor(agent: CodingAgent): Record<string, JsonObject> {
  const group = (when: "before" | "after"): JsonObject => ({
    matcher: "*",
    hooks: [
      {
        type: "command",
        command: entryCommands(agent)[when],
        ...agent.entryFields(when, TIMEOUT_SECONDS[when]),
      },
    ],
  });
  return Object.fromEntries([
    [agent.beforeEvent, group("before")],
    ...agent.afterEvents.map((event) => [event, group("after")]),
  ]);
}

const startsLauncher = (hook: unknown): boolean =>
  String(field(hook, "command")).includes(`/taskbay/${LAUNCHER}`);

function replaceGroup(groups: unknown[], wanted: JsonObject | undefined): unknown[] {
  let missing = wanted ? [wanted] : [];
  const kept = groups.flatMap((group) => {
    const hooks = itemsOf(field(group, "hooks"));
    if (!isPlainObject(group) || !hooks.some(startsLauncher)) return [group];
    const others = hooks.filter((hook) => !startsLauncher(hook));
    if (others.length > 0) return [{ ...group, hooks: others }];
    // Codex trusts a hook by its position, so the user's own stay where they are.
    const replacement = missing;
    missing = [];
    return replacement;
  });
  return [...kept, ...missing];
}

/** The settings with `entries` in place of any that an earlier install wrote, or null if they are already so. */
export function withEntries(
  file: string,
  settings: JsonObject,
  entries: Record<string, JsonObject>,
): JsonObject | null {
  const before = settings.hooks ?? {};
  if (!isPlainObject(before)) throw new Error(`"hooks" in ${file} is not an object.`);
  const hooks = { ...before };
  for (const event of new Set([...Object.keys(before), ...Object.keys(entries)])) {
    const groups = before[event] ?? [];
    if (!Array.isArray(groups) && entries[event])
      throw new Error(`"hooks.${event}" in ${file} is not a list.`);
    const replaced = replaceGroup(itemsOf(groups), entries[event]);
    if (replaced.length > 0) hooks[event] = replaced;
    else if (itemsOf(groups).length > 0) delete hooks[event];
  }
  return isDeepStrictEqual(hooks, before) ? null : { ...settings, hooks };
}
