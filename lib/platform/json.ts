import { TaskbayError } from "./errors";
import { LIMITS } from "./limits";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Parses JSON from outside. What it returns is shallow enough for any recursive code to walk. */
export function parseJson(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new TaskbayError("invalid_request", "The content is not valid JSON.", { cause });
  }
  if (isTooDeep(value)) {
    throw new TaskbayError("too_deep", `The JSON is nested more than ${LIMITS.jsonDepth} levels deep.`);
  }
  return value;
}

/** The same, refusing JSON whose content would change on the way in. */
export function parseExactJson(text: string): unknown {
  const value = parseJson(text);
  if (hasRepeatedKey(text, value))
    throw new TaskbayError(
      "invalid_request",
      "The JSON has an object with the same key twice. Keep only one.",
    );
  if (!hasRoundedNumber(text)) return value;
  throw new TaskbayError(
    "invalid_request",
    `The JSON has a number that would be rounded, such as an integer beyond ±${Number.MAX_SAFE_INTEGER}. Send it as a string.`,
  );
}

const withoutStrings = (json: string): string => json.replace(/\\./g, "").replace(/"[^"]*"/g, "");

/** Whether parsing `json` into `parsed` dropped a value, because its object had that key twice. */
export function hasRepeatedKey(json: string, parsed: unknown): boolean {
  const keysIn = (text: string): number => withoutStrings(text).replace(/[^:]+/g, "").length;
  return parsed !== undefined && keysIn(json) > keysIn(JSON.stringify(parsed));
}

/** The numbers of valid JSON that come out as others once they are parsed and written again, less their signs. */
export function roundedNumbersIn(json: string): number[] {
  if (!/[\d.]{16}|\d[eE][+-]?\d{3,}\s*([,\]}]|$)/.test(json)) return [];
  const numbers = withoutStrings(json).match(/\d[\d.eE+-]*/g) ?? [];
  return numbers
    .filter((written) => (/^\d+$/.test(written) ? String(Number(written)) !== written : isRounded(written)))
    .map(Number);
}

export const hasRoundedNumber = (json: string): boolean => roundedNumbersIn(json).length > 0;

/** Whether there is a number in `value` so large that it also stands for the integers next to it. */
export function hasUnsafeInteger(value: unknown): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === "object" && value !== null && Object.values(value).some(hasUnsafeInteger);
}

/** Whether a number has digits that JavaScript cannot keep. C writes 0.1 as 0.10000000000000001, which loses none. */
export function isRounded(written: string): boolean {
  const digits = significantDigits(written);
  const value = Number(written);
  const spellings = [String(value), value.toPrecision(17)];
  return !Number.isFinite(value) || !spellings.map(significantDigits).includes(digits);
}

function significantDigits(written: string): string {
  return /[1-9](\d*[1-9])?/.exec(written.replace(/e.*/i, "").replace(".", ""))?.[0] ?? "";
}

export function isTooDeep(value: unknown, levels: number = LIMITS.jsonDepth): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isTooDeep(child, levels - 1));
}

/** PostgreSQL refuses NUL and half a surrogate pair. Both become U+FFFD. */
export function storableText(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, "\uFFFD");
}

/**
 * Applies `storableText` to every string and key, and cuts off what is nested past the limit.
 * Returns the very same value when nothing had to change.
 */
export function storableJson(value: unknown, levels: number = LIMITS.jsonDepth): unknown {
  if (typeof value === "string") return storableText(value);
  if (typeof value !== "object" || value === null) return value;
  if (levels === 0) return "[nested too deeply]";
  let changed = false;
  const entries = Object.entries(value);
  for (const entry of entries) {
    const [key, child] = entry;
    entry[0] = storableText(key);
    entry[1] = storableJson(child, levels - 1);
    changed ||= entry[0] !== key || entry[1] !== child;
  }
  if (!changed) return value;
  return Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}

/** One storable line of at most `length` UTF-16 units, for titles and for quoting an agent. */
export function excerpt(text: string, length: number): string {
  const line = text
    .trimStart()
    .slice(0, length * 8)
    .replace(/\s+/g, " ")
    .trim();
  if (line.length <= length) return storableText(line);
  return `${storableText(line.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, "")).trimEnd()}…`;
}
