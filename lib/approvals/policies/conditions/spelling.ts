import { unescape } from "node:querystring";

/**
 * Taskbay does not know how forgiving a tool is. These give the readings that a forgiving one might take, so
 * that a stricter rule applies to them. None of them is ever a reason to approve.
 */

/** Without letter case, accents, invisible characters, percent escapes and spaces at the ends. */
export function folded(text: string): string {
  // Marks go first as well, because normalizing sorts a run of them in quadratic time.
  return unescape(text)
    .replace(/\p{M}/gu, "")
    .normalize("NFKD")
    .replace(/[\p{M}\p{Default_Ignorable_Code_Point}\p{Cf}]|(?!\s)\p{Cc}/gu, "")
    .toUpperCase()
    .toLowerCase()
    .trim();
}

const SEPARATORS = /[^\p{L}\p{N}]+/gu;

/** The same for `dry_run`, `dryRun` and ` DRY-RUN`. */
export const lettersOf = (text: string): string => folded(text).replace(SEPARATORS, "");

/** With one space for each run of spaces and punctuation. */
export const spaced = (text: string): string => folded(text).replace(SEPARATORS, " ");

export const wordsOf = (text: string): string[] => spaced(text).split(" ").filter(Boolean);

/**
 * The words of a text in each way that it can be cut, with a space on each side. A shell reads `r'm'` as `rm`,
 * and `delete_all` and `deleteAll` are the same to many tools.
 */
export function spellingsOf(text: string): string[] {
  const unquoted = text.replace(/\\\n|["'\\]/g, "");
  const cuts = [
    text,
    unquoted,
    // The text may be JSON, which a tool will parse.
    text.replace(/\\[nrt]|\\u[\da-f]{4}/gi, (escape) =>
      escape.length > 2 ? String.fromCharCode(parseInt(escape.slice(2), 16)) : " ",
    ),
    unquoted.replace(/(?<=\w)[_-]/g, ""),
    text.replace(/(?<=[a-z\d])(?=[A-Z])/g, " "),
  ];
  return [...new Set(cuts)].map((cut) => ` ${spaced(cut).trim()} `);
}
