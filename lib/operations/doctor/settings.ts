import { closest, distance } from "fastest-levenshtein";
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
  const best = closest(typed, SETTING_NAMES);
  if (distance(typed, best) <= Math.min(4, typed.length / 4)) return best;
  const [longer, another] = SETTING_NAMES.filter((name) => name.startsWith(`${typed}_`));
  return another ? undefined : longer;
}
