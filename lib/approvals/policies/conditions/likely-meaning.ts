import { inQuotes } from "./operands";
import { type Condition, conditionForWildcard, readCondition } from "./syntax";

/** Guesses from names and values. They make a rule more careful or suggest a better one, and never approve. */

export const holdsCommand = (path: string): boolean =>
  /(command|cmd|(?<!tran|sub|manu|post)script|shell|argv|bash)(s|_?line|_?args)?$/i.test(path);

/** What the author of a condition that does not do what it seems to probably wanted. */
export function likelyMeaning(condition: Condition): string | undefined {
  const { path } = condition;
  if (condition.operator === "=" || condition.operator === "!=") {
    const pattern = condition.literals[0]?.text ?? "";
    return /^\*\S+$|^\S+\*$/.test(pattern) ? conditionForWildcard(path, pattern) : undefined;
  }
  if (condition.operator !== "contains") return undefined;

  const { text } = condition;
  const guesses = [
    holdsCommand(path) && `runs ${inQuotes(text)}`,
    /^\*?@/.test(text) && `is at ${text.replace(/^\*?@/, "")}`,
    /^(to|b?cc|from)$|mail|recipient/i.test(path) && text.includes(".") && `is at ${text}`,
    (/ur[li]|link|endpoint/i.test(path) || text.includes("://")) && `is on ${URL.parse(text)?.host ?? text}`,
    `is under ${inQuotes(text)}`,
    text.startsWith(".") && `ends with ${inQuotes(text)}`,
    /[-_/:]$/.test(text) && `starts with ${inQuotes(text)}`,
    `= ${inQuotes(text)}`,
  ];
  return guesses
    .flatMap((guess) => (guess ? `${path} ${guess}` : []))
    .find((guess) => !("problem" in readCondition(guess)));
}
