import { parseOrSkip } from "@/lib/platform/loose-json";
import { type Coverage, least, most, possibleIf } from "../coverage";
import { holdsCommand } from "./likely-meaning";
import { mayMatch } from "./may-match";
import type { Literal } from "./operands";
import { isPlainCommand } from "./shell";
import { folded } from "./spelling";
import { readUrl } from "./urls";

/** When `=`, `in`, `contains`, `starts with` and `ends with` surely hold. `may-match.ts` has when they may. */

/** Whoever writes "a\nb" may mean a backslash or a line break. */
function inBothReadings(wanted: string, judge: (wanted: string) => Coverage): Coverage {
  const unescaped = parseOrSkip(`"${wanted}"`);
  return most([...new Set([wanted, typeof unescaped === "string" ? unescaped : wanted])].map(judge));
}

export function equals(found: unknown, literals: Literal[], path: string): Coverage {
  const isSame = ({ value, text }: Literal): boolean =>
    // `version = 1.10` is a number, or the text as typed.
    found === value || (found === text && text !== String(value));
  if (literals.some(isSame)) return "full";
  if (!literals.some(({ value }) => typeof value === typeof found && value !== null)) return "possible";
  if (typeof found !== "string")
    return possibleIf(
      literals.some(({ value }) => typeof value === "string" && folded(value) === String(found)),
    );

  const ofText = (wanted: string): Coverage =>
    found === wanted ? "full" : possibleIf(mayMatch(found, wanted, "whole", path));
  return most(
    literals.map(({ value, text }) =>
      least([inBothReadings(text, ofText), typeof value === "string" ? "full" : "possible"]),
    ),
  );
}

/** A part of a text says nothing about the rest, so only the whole text approves. */
export function contains(found: string, wanted: string, path: string): Coverage {
  return inBothReadings(wanted, (part) => {
    if (!found.includes(part)) return possibleIf(mayMatch(found, part, "anywhere", path));
    return found === part ? "full" : "partial";
  });
}

export function startsWith(found: string, wanted: string, path: string): Coverage {
  return inBothReadings(wanted, (start) => {
    if (!found.startsWith(start)) return possibleIf(mayMatch(found, start, "start", path));
    return leavesHost(found, start) || namesMore(found, found.slice(start.length), path) ? "partial" : "full";
  });
}

export function endsWith(found: string, wanted: string, path: string): Coverage {
  return inBothReadings(wanted, (end) => {
    if (!found.endsWith(end)) return possibleIf(mayMatch(found, end, "end", path));
    return isOtherHost(found, end) || namesMore(found, found.slice(0, -end.length), path)
      ? "partial"
      : "full";
  });
}

const climbsOut = (text: string): boolean => /(^|[\\/])\.\.\s*([\\/?#]|$)/.test(folded(text));

/** Whether the rest of a text adds a second command, statement, line, address or item, or leaves its folder. */
function namesMore(found: string, rest: string, path: string): boolean {
  return (
    /;.|[|`\p{Cc}]|\$\(|&[&\s]|\s\w+:\/\//u.test(rest) ||
    (rest.endsWith(";") && !found.endsWith(rest)) ||
    (rest.includes(",") && /^[^\s,]*,/.test(found)) ||
    (rest.includes("@") && found.split("@").length > 2) ||
    climbsOut(found) ||
    (holdsCommand(path) && !isPlainCommand(found))
  );
}

/** "example.com.evil.test" only begins like example.com. */
function leavesHost(found: string, start: string): boolean {
  const url = readUrl(start);
  if (url?.host) return !readUrl(found)?.href.startsWith(url.href);
  return /\w\.[a-z]{2,}$/i.test(start) && /[\w.@:-]/.test(found.charAt(start.length));
}

/** "evil.test/.example.com" and "a@notexample.com" only end like it. */
function isOtherHost(found: string, end: string): boolean {
  const domain = /^[.@]?([\w-]+(\.[\w-]+)+)$/.exec(end)?.[1];
  const host =
    readUrl(found)?.hostname || /@([^@/]*)$/.exec(found)?.[1] || /^[\w-]+\.[\w.-]+/.exec(found)?.[0];
  return !!domain && !!host && !`.${host}`.endsWith(`.${domain}`);
}
