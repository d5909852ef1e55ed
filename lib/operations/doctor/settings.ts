import { SETTING_NAMES } from "@/lib/platform/settings";
import manifest from "@/package.json";
import { failure, ok, type CheckResult, warning } from "./finding";

export type Environment = Record<string, string | undefined>;

const PREFIX = /^(A2A|TASKBAY)_/i;

export function checkNode(version: string): CheckResult {
  const least = manifest.engines.node.replace(">=", "");
  return version.localeCompare(least, "en", { numeric: true }) >= 0
    ? ok(`Node.js ${version}.`)
    : failure(`Node.js ${version} is too old.`, `Install Node.js ${least} or later.`);
}

/** Taskbay ignores a setting that it does not know, so a typing mistake silently gives the default. */
export function checkNames(env: Environment): CheckResult[] {
  const isSet = (name: string): boolean => !!env[name]?.trim();
  return Object.keys(env)
    .filter((name) => isSet(name) && !SETTING_NAMES.includes(name))
    .sort()
    .flatMap((name) => {
      if (!PREFIX.test(name)) {
        const meant = `A2A_${name}`;
        if (!SETTING_NAMES.includes(meant) || isSet(meant)) return [];
        return warning(
          `${name} is set, but Taskbay reads only ${meant}.`,
          `Set ${meant} if it is for Taskbay.`,
        );
      }
      const meant = likeliestSetting(name.trim().toUpperCase().replace(PREFIX, "A2A_"));
      const ignored = `${name} is not a setting of Taskbay, and is ignored.`;
      if (!meant) return warning(ignored, "Remove it, unless another program reads it.");
      if (isSet(meant)) return warning(ignored, `Remove it: ${meant} is set already.`);
      return failure(ignored, `Rename it to ${meant}.`);
    });
}

/** The setting that is a few letters away, or that is the only one to begin like this. */
function likeliestSetting(typed: string): string | undefined {
  const [best] = SETTING_NAMES.map((name) => ({ name, edits: editsBetween(typed, name) })).sort(
    (one, other) => one.edits - other.edits,
  );
  if (best && best.edits <= Math.min(4, typed.length / 4)) return best.name;
  const [longer, another] = SETTING_NAMES.filter((name) => name.startsWith(`${typed}_`));
  return another ? undefined : longer;
}

function editsBetween(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, at) => at);
  for (const letter of from) {
    const next = [(row[0] ?? 0) + 1];
    for (const [at, other] of [...to].entries()) {
      const [changed = 0, dropped = 0] = row.slice(at, at + 2);
      next.push(Math.min(changed + Number(letter !== other), dropped + 1, (next[at] ?? 0) + 1));
    }
    row = next;
  }
  return row.at(-1) ?? 0;
}
