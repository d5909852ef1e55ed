import { holdsCommand } from "./likely-meaning";
import { mayHaveNumber } from "./numbers-in-text";
import { runs } from "./shell";
import { folded, lettersOf, spaced, spellingsOf } from "./spelling";
import { isLessQualified, isPatternFor, itemsOf } from "./stands-for";
import { hostsIn, mayBeSameAddress, readUrl } from "./urls";

/**
 * Whether a tool could take a text for what a condition names, although it is not spelled so. The rule is the same
 * for every operator on text: the text may match if it has the condition's words, or stands for something that has.
 */

/** Where the operator looks. It matters only in a single name such as `eu-west-2`, and not in a list, path or script. */
export type Place = "whole" | "start" | "end" | "anywhere";

/** Conditions have no wildcards, but a text in quotes may have been meant as a pattern. */
const WILDCARDS = /\\[sdw][+*]|\.?\*|[%^$]/;

/** Reads the text once, since a condition can name many values and a text can be long. */
export function mayMatch(found: string, place: Place, path: string): (wanted: string) => boolean {
  const [plain, letters] = [folded(found), lettersOf(found)];
  const spellings = [found, readUrl(found)?.href ?? "", ...hostsIn(found)]
    .filter(Boolean)
    .flatMap(spellingsOf);
  const isOneName = place !== "anywhere" && /^[\p{L}\p{N}_-]+$/u.test(plain);
  const [fixedStart, fixedEnd] = [["whole", "start"].includes(place), ["whole", "end"].includes(place)];
  const items = itemsOf(plain);

  const hasNumber = mayHaveNumber(found, place === "whole");

  function hasWordsOf(meaning: string): boolean {
    if (lettersOf(meaning) === "")
      return /^\.?\*$/.test(meaning) || (folded(meaning) !== "" && plain.includes(folded(meaning)));
    if (lettersOf(meaning) === letters) return true;
    // Any punctuation marks the edge of a word.
    const words = `${fixedStart ? "/" : ""}${meaning}${fixedEnd ? "/" : ""}`;
    if (!isOneName || WILDCARDS.test(meaning)) return hasAllWords(spellings, words);
    return spellings.some(
      (name) =>
        (!fixedStart || name.startsWith(spaced(words))) && (!fixedEnd || name.endsWith(spaced(words))),
    );
  }

  return (wanted) =>
    // An empty text may stand for the tool's default.
    (letters === "" && place !== "anywhere") ||
    meaningsOf(wanted, isOneName && place === "whole").some(hasWordsOf) ||
    isPatternFor(plain, items, wanted, place === "anywhere") ||
    isLessQualified(plain, items, wanted) ||
    hasNumber(wanted) ||
    mayBeSameAddress(found, wanted) ||
    mayRun(found, wanted, path);
}

/** "DROP|DELETE", "DROP, DELETE" and ".exe .bat" may each have been meant as a choice, and a URL with any scheme. */
function meaningsOf(wanted: string, mayListNames: boolean): string[] {
  const url = readUrl(wanted);
  const choices = wanted.split(/(?<=\w)[|;,] ?(?=[\w.])|(?<=[A-Z])\/(?=[A-Z])| (?=\.\w)/);
  const names = mayListNames ? wanted.split(/[,;|/\s]+/).filter(Boolean) : [];
  const address = url?.hostname ? [`/${url.hostname}${url.pathname.replace(/^\/$/, "")}`] : [];
  return [...new Set([wanted, ...choices, ...names, ...address, ...hostsIn(wanted)])];
}

/** In any order and with anything between: "rm -rf" may be meant of `rm  -rf`, `rm -v -rf` and `rm data -rf`. */
function hasAllWords(spellings: string[], wanted: string): boolean {
  // Each word keeps the spaces beside it, so that "/etc/" is not found in "fetch".
  return wanted
    .split(WILDCARDS)
    .flatMap((piece) => spaced(piece).replaceAll(" ", " | ").split("|"))
    .every((word) => word.trim() === "" || spellings.some((spelling) => spelling.includes(word)));
}

/** `--force` may be written `-f`, `-uf` or `'-f'`, or as a pattern that a file's name completes. */
function mayHaveOption(found: string, letter: string): boolean {
  const unquoted = folded(found.replace(/\\\n|["'\\]/g, ""));
  return new RegExp(`(?<![\\w-])(-[a-z\\d]{0,20}|--)[${letter}*?[]`, "i").test(unquoted);
}

function mayRun(found: string, wanted: string, path: string): boolean {
  const letter = /^--?([a-z])/i.exec(wanted)?.[1];
  if (letter) return mayHaveOption(found, letter) || (holdsCommand(path) && /[$`{]/.test(found));
  if (!holdsCommand(path) && !/^[\w./-]+ (.* )?--?[a-z]/i.test(wanted)) return false;
  // The shell makes other words of `cat *` and `cat $FILE`. For a command, `runs` knows where that matters.
  const mayExpand = !/^\w\S* /.test(wanted) && /[$`*?[{]/.test(found);
  return mayExpand || runs(found, wanted) !== "none";
}
