import { parseOrSkip } from "@/lib/a2a/loose";
import { type Coverage, least, most, possibleIf } from "../coverage";
import { holdsCommand } from "./likely-meaning";
import type { Literal } from "./operands";
import { isPlainCommand, runs } from "./shell";
import { allWordsIn, folded, lettersOf, spaced } from "./spelling";
import { readUrl } from "./urls";

/** The operators that compare text with text. */

/** Conditions have no wildcards, but a text in quotes may have been meant as a pattern. */
const WILDCARDS = /\.?\*|[%^]/;

/** Whoever writes "a\nb" may mean a backslash or a line break. */
function inBothReadings(wanted: string, judge: (wanted: string) => Coverage): Coverage {
  const unescaped = parseOrSkip(`"${wanted}"`);
  return most([...new Set([wanted, typeof unescaped === "string" ? unescaped : wanted])].map(judge));
}

/** The text itself, and what a tool could take it for: a list such as "dev, prod", or several statements. */
function piecesOf(text: string): string[] {
  return [...new Set([text, ...text.split(/[,;|&<>\n]+/), ...text.split(/[,;|&<>\s]+/)])].filter(Boolean);
}

/** An empty text may stand for the tool's default, and a wildcard for anything. */
const mayBeAnything = (text: string): boolean => lettersOf(text) === "" || text.includes("*");

const climbsOut = (text: string): boolean => /(^|[\\/])\.\.\s*([\\/?#]|$)/.test(folded(text));

/** The shell makes other words of `cat .e*` and `cat $FILE` before anything runs. */
function mayRun(found: string, words: string, path: string): boolean {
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
  const [isVague, climbs] = [mayBeAnything(found), climbsOut(found)];
  const resembles = (wanted: string): boolean =>
    isVague ||
    pieces.has(lettersOf(wanted)) ||
    // "prod, staging" may have been meant as two values.
    wanted.split(/[,;|/\s]+/).some((one) => lettersOf(one) === whole) ||
    ((climbs || WILDCARDS.test(wanted)) && hasAllWordsOf(wanted, found)) ||
    mayRun(found, wanted, path);
  const ofLiteral = ({ value, text }: Literal): Coverage =>
    least([
      inBothReadings(text, (wanted) => (found === wanted ? "full" : possibleIf(resembles(wanted)))),
      typeof value === "string" ? "full" : "possible",
    ]);
  return most(literals.map(ofLiteral));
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

/** "DROP|DELETE" may have been meant as either word. */
const choicesIn = (wanted: string): string[] => [...new Set([wanted, ...wanted.split(/(?<=\w)\|(?=\w)/)])];

/** A part of a text says nothing about the rest, so only the whole text approves. */
export function contains(found: string, wanted: string, path: string): Coverage {
  return inBothReadings(wanted, (part) => {
    if (found.includes(part)) return found === part ? "full" : "partial";
    return possibleIf(choicesIn(part).some((one) => hasAllWordsOf(one, found)) || mayRun(found, part, path));
  });
}

export function startsWith(found: string, wanted: string, path: string): Coverage {
  return inBothReadings(wanted, (start) => {
    if (found.startsWith(start)) {
      const url = readUrl(start);
      const leavesUrl = !!url?.host && !readUrl(found)?.href.startsWith(url.href);
      return leavesUrl || namesMore(found, found.slice(start.length), path) ? "partial" : "full";
    }
    const begins = (piece: string, one: string): boolean =>
      `${spaced(piece).trim()} `.startsWith(spaced(one).trimStart());
    return possibleIf(mayHaveEnd(found, start, begins) || mayRun(found, start, path));
  });
}

export function endsWith(found: string, wanted: string, path: string): Coverage {
  return inBothReadings(wanted, (end) => {
    if (found.endsWith(end))
      return isOtherHost(found, end) || namesMore(found, found.slice(0, -end.length), path)
        ? "partial"
        : "full";
    const ends = (piece: string, one: string): boolean =>
      ` ${spaced(piece).trim()}`.endsWith(spaced(one).trimEnd());
    return possibleIf(mayHaveEnd(found, end, ends));
  });
}

function mayHaveEnd(found: string, wanted: string, hasIt: (piece: string, end: string) => boolean): boolean {
  if (mayBeAnything(found)) return true;
  const mayStandAnywhere = WILDCARDS.test(wanted) || climbsOut(found);
  const pieces = piecesOf(found);
  return choicesIn(wanted).some(
    (one) => pieces.some((piece) => hasIt(piece, one)) || (mayStandAnywhere && hasAllWordsOf(one, found)),
  );
}

/** Whether the rest of a text adds a second command, statement, line, address or item, or leaves its folder. */
function namesMore(found: string, rest: string, path: string): boolean {
  return (
    /[;|`\p{Cc}]|\$\(|&[&\s]/u.test(rest) ||
    (rest.includes(",") && /^[^\s,]*,/.test(found)) ||
    (rest.includes("@") && found.split("@").length > 2) ||
    climbsOut(found) ||
    (holdsCommand(path) && !isPlainCommand(found))
  );
}

/** "https://evil.test/.example.com" and "a@notexample.com" only end like example.com. */
function isOtherHost(found: string, end: string): boolean {
  const domain = /^[.@]?([\w-]+(\.[\w-]+)+)$/.exec(end)?.[1];
  const host = readUrl(found)?.hostname || /@([^@/]*)$/.exec(found)?.[1];
  return !!domain && !!host && !`.${host}`.endsWith(`.${domain}`);
}
