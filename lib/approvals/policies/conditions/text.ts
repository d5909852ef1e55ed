import { parseOrSkip } from "@/lib/a2a/loose";
import { type Coverage, least, most, possibleIf } from "../coverage";
import { holdsCommand } from "./likely-meaning";
import type { Literal } from "./operands";
import { isPlainCommand, runs } from "./shell";
import { allWordsIn, folded, lettersOf, spaced } from "./spelling";

/** The operators that compare text with text. */

const WILDCARDS = /[*%^]/;

/** Whoever writes "a\nb" may mean a backslash or a line break. Only the first reading can approve. */
function inBothReadings(wanted: string, judge: (wanted: string) => Coverage): Coverage {
  const unescaped = parseOrSkip(`"${wanted}"`);
  const isOther = typeof unescaped === "string" && unescaped !== wanted;
  return most([judge(wanted), isOther ? least([judge(unescaped), "partial"]) : "none"]);
}

/** The text itself, and its pieces if a tool could take it for a list, as "dev, prod". */
const piecesOf = (text: string): string[] => [...new Set([text, ...text.split(/[\s,;|]+/).filter(Boolean)])];

export function equals(found: unknown, literals: Literal[]): Coverage {
  const isSame = ({ value, text }: Literal): boolean =>
    // `version = 1.10` is a number, or the text as typed.
    found === value || (found === text && text !== String(value));
  if (literals.some(isSame)) return "full";

  const comparable = literals.filter(({ value }) => typeof value === typeof found && value !== null);
  if (comparable.length === 0) return "possible";
  const text = String(found);
  if (typeof found !== "string")
    return possibleIf(literals.some(({ value }) => typeof value === "string" && folded(value) === text));
  // An empty text may stand for the tool's default, and a wildcard for anything.
  const readings = piecesOf(text).map(lettersOf);
  const mayBeAnything = readings[0] === "" || text.includes("*");
  const resembles = (wanted: string): Coverage => {
    if (text === wanted) return "full";
    const matchesPattern = WILDCARDS.test(wanted) && hasAllWordsOf(wanted, text);
    return possibleIf(mayBeAnything || matchesPattern || readings.includes(lettersOf(wanted)));
  };
  return most(
    literals.map(({ value, text }) =>
      least([inBothReadings(text, resembles), typeof value === "string" ? "full" : "possible"]),
    ),
  );
}

/** In any order and with anything between: "rm -rf" may be meant of `rm  -rf`, `rm -v -rf` and `rm data -rf`. */
function hasAllWordsOf(wanted: string, found: string): boolean {
  // Each word keeps the spaces beside it, so that "/etc/" is not found in "fetch".
  const words = wanted
    .split(WILDCARDS)
    .flatMap((piece) => spaced(piece).replaceAll(" ", " | ").split("|"))
    .filter((word) => word.trim());
  if (words.length === 0) return folded(wanted) !== "" && folded(found).includes(folded(wanted));
  const within = allWordsIn(found);
  return words.every((word) => within.includes(word));
}

/** A part of a text says nothing about the rest, so only the whole text approves. */
export function contains(found: string, wanted: string, path: string): Coverage {
  return inBothReadings(wanted, (part) => {
    if (found.includes(part)) return found === part ? "full" : "partial";
    return possibleIf(hasAllWordsOf(part, found) || mayRun(found, part, path));
  });
}

export function startsWith(found: string, wanted: string, path: string): Coverage {
  return inBothReadings(wanted, (start) => {
    if (found.startsWith(start)) return leadsElsewhere(found, start, path) ? "partial" : "full";
    const begins = (piece: string): boolean =>
      `${spaced(piece).trim()} `.startsWith(spaced(start).trimStart());
    return possibleIf(mayHaveEnd(found, start, begins) || mayRun(found, start, path));
  });
}

export function endsWith(found: string, wanted: string, path: string): Coverage {
  return inBothReadings(wanted, (end) => {
    if (found.endsWith(end)) return leadsElsewhere(found, end, path) ? "partial" : "full";
    const ends = (piece: string): boolean => ` ${spaced(piece).trim()}`.endsWith(spaced(end).trimEnd());
    return possibleIf(mayHaveEnd(found, end, ends));
  });
}

function mayHaveEnd(found: string, wanted: string, hasIt: (piece: string) => boolean): boolean {
  if (lettersOf(found) === "" || found.includes("*")) return true;
  const mayStandAnywhere = WILDCARDS.test(wanted) || climbsOut(found);
  return piecesOf(found).some(hasIt) || (mayStandAnywhere && hasAllWordsOf(wanted, found));
}

const climbsOut = (text: string): boolean => /(^|[\\/])\.\.\s*([\\/]|$)/.test(folded(text));

const mayRun = (found: string, words: string, path: string): boolean =>
  holdsCommand(path) && runs(found, words) !== "none";

/** A text can begin or end like one path, URL, address or command, and still name another. */
function leadsElsewhere(found: string, wanted: string, path: string): boolean {
  const host = URL.parse(wanted)?.host;
  return (
    climbsOut(found) ||
    (!!host && URL.parse(found)?.host !== host) ||
    (wanted.includes("@") && found.split("@").length !== wanted.split("@").length) ||
    (holdsCommand(path) && !isPlainCommand(found))
  );
}
