import { isRounded } from "@/lib/platform/json";

/** Each way to write a number, with the marks in it that only group digits. One number uses one kind of mark. */
const SPELLINGS: [pattern: RegExp, groupMarks: RegExp][] = [
  [/^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i, / /g],
  [/^[1-9]\d{0,2}([ ',])\d{3}(\1\d{3})*(\.\d*)?$/, /[ ',]/g],
  [/^(\d*|[1-9]\d{0,2}([ '.])\d{3}(\2\d{3})*)(,\d+)?$/, /[ '.]/g],
];
/** One mark before three digits: thousands in some countries, and decimals in others. */
const AMBIGUOUS = /^([1-9]\d{0,2})[.,](\d{3})$/;
/** Superscripts and the like, which normalizing would turn into plain digits: 10² is not 102. */
const NOT_A_DIGIT = /\p{No}/u;
const MAX_LENGTH = 400;

/** A number as people type it: 4320.5, 4,320.50, 4 320,5 or 4.320,50. It is never guessed at, and never rounded. */
export function readNumber(typed: string): { value: number } | { problem: string } {
  if (typed.length > MAX_LENGTH || NOT_A_DIGIT.test(typed)) return { problem: "must be a number" };
  if (/\p{Sc}/u.test(typed)) return { problem: "must be a number, with no currency sign" };
  const text = typed.normalize("NFKC").trim().replace("\u2212", "-").replaceAll("’", "'");
  const sign = text.startsWith("-") ? "-" : "";
  const digits = text.replace(/^[+-] ?/, "");

  const [, whole, decimals] = AMBIGUOUS.exec(digits) ?? [];
  if (whole && decimals) {
    const asDecimal = decimals.endsWith("0") ? Number(`${whole}.${decimals}`) : `${whole}.${decimals}0`;
    return { problem: `could mean ${sign}${whole}${decimals} or ${sign}${asDecimal}: write one of those` };
  }

  const groupMarks = SPELLINGS.find(([pattern]) => pattern.test(digits))?.[1];
  if (!digits || !groupMarks) return { problem: "must be a number" };
  const plain = digits.replace(groupMarks, "").replace(",", ".");
  const size = Number(plain);
  if (size > Number.MAX_SAFE_INTEGER) return { problem: "is too large to keep exactly" };
  if (isRounded(plain)) return { problem: "has too many digits to keep exactly: write at most 15" };
  return { value: sign && size > 0 ? -size : size };
}
