import { randomUUID } from "node:crypto";
import { singleton } from "./singleton";

/** JavaScript would round an ID such as 9007199254740993, so in JSON that is only passed on, it travels as a string. */

export function quoteLargeIntegers(json: string, prefix = ""): string {
  if (!/\d{16}/.test(json)) return json;
  let inString = false;
  return json.replace(/\\.|"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g, (found) => {
    if (found === '"') inString = !inString;
    const isLarge = !inString && /^-?\d/.test(found) && !Number.isSafeInteger(Number(found));
    return isLarge ? `"${prefix}${found}"` : found;
  });
}

/** Random, so that no text from outside can pass for such a string. */
const MARK = singleton("exact-integers:mark", () => `${randomUUID()}:`);

export const protectIntegers = (json: string): string => quoteLargeIntegers(json, MARK);

export const restoreIntegers = (json: string): string =>
  json.replace(new RegExp(`"${MARK}(-?\\d+)"`, "g"), "$1");
