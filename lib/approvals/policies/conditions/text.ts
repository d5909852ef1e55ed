import { tryParseJson } from "@/lib/platform/loose-json";
import { type Coverage, least, most, possibleIf } from "../coverage";
import { mayMatch } from "./may-match";
import type { Literal } from "./operands";
import { folded } from "./spelling";
import { goesBeyondEnd, goesBeyondStart } from "./text-ends";

/** When `=`, `in`, `contains`, `starts with` and `ends with` surely hold. `may-match.ts` has when they may. */

/** Whoever writes "a\nb" may mean a backslash or a line break. */
function inBothReadings(wanted: string, judge: (wanted: string) => Coverage): Coverage {
  const unescaped = tryParseJson(`"${wanted}"`);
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

  const mayEqual = mayMatch(found, "whole", path);
  const ofText = (wanted: string): Coverage => (found === wanted ? "full" : possibleIf(mayEqual(wanted)));
  return most(
    literals.map(({ value, text }) =>
      least([inBothReadings(text, ofText), typeof value === "string" ? "full" : "possible"]),
    ),
  );
}

/** A part of a text says nothing about the rest, so only the whole text approves. */
export function contains(found: string, wanted: string, path: string): Coverage {
  return inBothReadings(wanted, (part) => {
    if (!found.includes(part)) return possibleIf(mayMatch(found, "anywhere", path)(part));
    return found === part ? "full" : "partial";
  });
}

export function startsWith(found: string, wanted: string, path: string): Coverage {
  return inBothReadings(wanted, (start) => {
    if (!found.startsWith(start)) return possibleIf(mayMatch(found, "start", path)(start));
    return goesBeyondStart(found, start, path) ? "partial" : "full";
  });
}

export function endsWith(found: string, wanted: string, path: string): Coverage {
  return inBothReadings(wanted, (end) => {
    if (!found.endsWith(end)) return possibleIf(mayMatch(found, "end", path)(end));
    return goesBeyondEnd(found, end, path) ? "partial" : "full";
  });
}
