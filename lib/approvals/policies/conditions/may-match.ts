import { holdsCommand } from "./likely-meaning";
import { runs } from "./shell";
import { folded, lettersOf, spaced, spellingsOf } from "./spelling";
import { isInRange, readUrl } from "./urls";

/**
 * Whether a tool could take a text for what a condition names, although it is not spelled so. There is one rule
 * for every operator on text. A single name, such as `eu-west-2`, is compared at the operator's place. Any other
 * text may be a list, a path, an address or a script, so it is enough that the condition's words are somewhere in it.
 */

export type Place = "whole" | "start" | "end" | "anywhere";

/** Conditions have no wildcards, but a text in quotes may have been meant as a pattern. */
const WILDCARDS = /\\[sdw][+*]|\.?\*|[%^$]/;

export function mayMatch(found: string, wanted: string, place: Place, path: string): boolean {
  if (mayBeAnything(found, place) || mayRun(found, wanted, path)) return true;
  if (Number(found) === Number(wanted) || isInRange(found, wanted)) return true;

  const spellings = [found, readUrl(found)?.href ?? ""].filter(Boolean).flatMap(spellingsOf);
  const isOneName = place !== "anywhere" && /^[\p{L}\p{N}_-]+$/u.test(folded(found));
  const [fixedStart, fixedEnd] = [
    place === "whole" || place === "start",
    place === "whole" || place === "end",
  ];

  return meaningsOf(wanted, isOneName && place === "whole").some((meaning) => {
    if (lettersOf(meaning) === "")
      return /^\.?\*$/.test(meaning) || (folded(meaning) !== "" && folded(found).includes(folded(meaning)));
    if (lettersOf(meaning) === lettersOf(found)) return true;
    // Any punctuation marks the edge of a word.
    const words = `${fixedStart ? "/" : ""}${meaning}${fixedEnd ? "/" : ""}`;
    if (!isOneName || WILDCARDS.test(meaning)) return hasAllWords(spellings.join(""), words);
    return spellings.some(
      (name) =>
        (!fixedStart || name.startsWith(spaced(words))) && (!fixedEnd || name.endsWith(spaced(words))),
    );
  });
}

/** An empty text may stand for the tool's default, and a wildcard for anything. */
function mayBeAnything(found: string, place: Place): boolean {
  const isOneWord = !/\s/.test(found.trim());
  const hasWildcard = /\*|^%|%$/.test(found) || (found.includes("?") && !found.includes("://"));
  if (place === "anywhere") return isOneWord && found.includes("*");
  // The stars of `SELECT * FROM` and `count(*)` match no names.
  return (
    lettersOf(found) === "" || (isOneWord ? hasWildcard : /\*/.test(found.replace(/\w \* \w|\(\*\)/g, "")))
  );
}

/** The shell makes other words of `cat .e*` and `cat $FILE` before anything runs. */
function mayRun(found: string, words: string, path: string): boolean {
  return holdsCommand(path) && (/[$`*?[{]/.test(found) || runs(found, words) !== "none");
}

/** "DROP|DELETE", "DROP, DELETE" and ".exe .bat" may each have been meant as a choice, and a URL with any scheme. */
function meaningsOf(wanted: string, mayListNames: boolean): string[] {
  const url = readUrl(wanted);
  const choices = wanted.split(/(?<=\w)[|;,] ?(?=[\w.])|(?<=[A-Z])\/(?=[A-Z])| (?=\.\w)/);
  const names = mayListNames ? wanted.split(/[,;|/\s]+/).filter(Boolean) : [];
  const address = url?.hostname ? [`/${url.hostname}${url.pathname.replace(/^\/$/, "")}`] : [];
  return [...new Set([wanted, ...choices, ...names, ...address])];
}

/** In any order and with anything between: "rm -rf" may be meant of `rm  -rf`, `rm -v -rf` and `rm data -rf`. */
function hasAllWords(within: string, wanted: string): boolean {
  // Each word keeps the spaces beside it, so that "/etc/" is not found in "fetch".
  return wanted
    .split(WILDCARDS)
    .flatMap((piece) => spaced(piece).replaceAll(" ", " | ").split("|"))
    .every((word) => word.trim() === "" || within.includes(word));
}
