import { parseOrSkip } from "@/lib/a2a/loose";
import { type Coverage, least, most, possibleIf } from "../coverage";
import { holdsCommand } from "./likely-meaning";
import type { Literal } from "./operands";
import { runs } from "./shell";
import { allWordsIn, folded, lettersOf, spaced } from "./spelling";
import { isInRange } from "./urls";

/** `=`, `in` and `contains` on text, and the loose readings that a stricter rule applies to. */

/** Conditions have no wildcards, but a text in quotes may have been meant as a pattern. */
export const WILDCARDS = /\\[sdw][+*]|\.?\*|[%^]/;

/** Whoever writes "a\nb" may mean a backslash or a line break. */
export function inBothReadings(wanted: string, judge: (wanted: string) => Coverage): Coverage {
  const unescaped = parseOrSkip(`"${wanted}"`);
  return most([...new Set([wanted, typeof unescaped === "string" ? unescaped : wanted])].map(judge));
}

/** The text itself, and what a tool could take it for: a list such as "dev, prod", or several statements. */
function piecesOf(text: string): string[] {
  return [...new Set([text, ...text.split(/[,;|&<>\n]+/), ...text.split(/[,;|&<>\s]+/)])].filter(Boolean);
}

/** An empty text may stand for the tool's default, and a wildcard for anything. */
export const mayBeAnything = (text: string): boolean =>
  lettersOf(text) === "" || text.includes("*") || (text.includes("?") && !/\s|:\/\//.test(text));

export const climbsOut = (text: string): boolean => /(^|[\\/])\.\.\s*([\\/?#]|$)/.test(folded(text));

/** The shell makes other words of `cat .e*` and `cat $FILE` before anything runs. */
export function mayRun(found: string, words: string, path: string): boolean {
  return holdsCommand(path) && (/[$`*?[{]/.test(found) || runs(found, words) !== "none");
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

  const [whole, pieces] = [lettersOf(found), new Set(piecesOf(found).map(lettersOf))];
  const isVague = mayBeAnything(found);
  // A name can come with more around it: public.users, refs/heads/main, mailto:ada@example.com, db:5432.
  const isQualified = /[.:/\\(#]/.test(found);
  const resembles = (wanted: string): boolean =>
    isVague ||
    pieces.has(lettersOf(wanted)) ||
    // "prod, staging" may have been meant as two values.
    wanted.split(/[,;|/\s]+/).some((one) => lettersOf(one) === whole) ||
    Number(found) === Number(wanted) ||
    (isQualified && hasAllWordsOf(`/${wanted}/`, found)) ||
    (WILDCARDS.test(wanted) && hasAllWordsOf(wanted, found)) ||
    // So may "@example.com" as any address there, and "10.0.0.0/8" as any in that range.
    (/^[@.]\w/.test(wanted) && whole.endsWith(lettersOf(wanted))) ||
    isInRange(found, wanted) ||
    mayRun(found, wanted, path);
  const ofLiteral = ({ value, text }: Literal): Coverage =>
    least([
      inBothReadings(text, (wanted) => (found === wanted ? "full" : possibleIf(resembles(wanted)))),
      typeof value === "string" ? "full" : "possible",
    ]);
  return most(literals.map(ofLiteral));
}

/** In any order and with anything between: "rm -rf" may be meant of `rm  -rf`, `rm -v -rf` and `rm data -rf`. */
export function hasAllWordsOf(wanted: string, found: string): boolean {
  // Each word keeps the spaces beside it, so that "/etc/" is not found in "fetch".
  const words = wanted
    .split(WILDCARDS)
    .flatMap((piece) => spaced(piece).replaceAll(" ", " | ").split("|"))
    .filter((word) => word.trim());
  if (words.length === 0) return folded(wanted) !== "" && folded(found).includes(folded(wanted));
  const within = allWordsIn(found);
  return words.every((word) => within.includes(word));
}

/** "DROP|DELETE", "DROP, DELETE" and ".exe .bat" may each have been meant as a choice. */
export function choicesIn(wanted: string): string[] {
  return [...new Set([wanted, ...wanted.split(/(?<=\w)[|;,] ?(?=[\w.])|(?<=[A-Z])\/(?=[A-Z])| (?=\.\w)/)])];
}

/** A part of a text says nothing about the rest, so only the whole text approves. */
export function contains(found: string, wanted: string, path: string): Coverage {
  return inBothReadings(wanted, (part) => {
    if (found.includes(part)) return found === part ? "full" : "partial";
    const isFilePattern = found.includes("*") && !/\s/.test(found);
    return possibleIf(
      isFilePattern || choicesIn(part).some((one) => hasAllWordsOf(one, found)) || mayRun(found, part, path),
    );
  });
}
