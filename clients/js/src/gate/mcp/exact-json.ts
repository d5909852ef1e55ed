// JSON.parse silently drops a repeated key and rounds a long number, such as a 64-bit ID.
import { randomUUID } from "node:crypto";
import { parseObject } from "../../json.js";
import { type JsonObject, PARSE_ERROR, ProtocolError } from "./protocol.js";

/** Far more than any message needs, and far less than would overflow the stack. */
const DEEPEST = 256;

/** Replaces each number, colon and bracket of valid JSON that is not inside a string. */
function replaceTokens(json: string, replace: (token: string) => string): string {
  let inString = false;
  return json.replace(/\\.|["{}[\]:]|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    return inString || token === '"' ? token : replace(token);
  });
}

function significantDigits(number: string): string {
  const [mantissa = ""] = number.split(/e/i);
  return mantissa.replace(/\D/g, "").match(/[1-9](\d*[1-9])?/)?.[0] ?? "";
}

function wouldBeRounded(token: string): boolean {
  const written = token.replace(/^-/, "");
  if (!/^\d/.test(written)) return false;
  const value = Number(written);
  if (/^\d+$/.test(written) || value === Infinity) return String(value) !== written;
  // Some languages write every fraction with 17 digits, which stand for the same value.
  return [String(value), value.toPrecision(17)].every(
    (kept) => significantDigits(kept) !== significantDigits(written),
  );
}

function countKeys(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  const children = Object.values(value);
  return children.reduce(
    (sum: number, child) => sum + countKeys(child),
    Array.isArray(value) ? 0 : children.length,
  );
}

/** For the client's messages. It throws unless the value is all that the text says. */
export function parseExactly(json: string): unknown {
  const refusal = (reason: string): Error => new ProtocolError(PARSE_ERROR, `The message ${reason}`);
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    throw refusal("is not valid JSON.");
  }
  let [keys, depth] = [0, 0];
  replaceTokens(json, (token) => {
    if (token === ":") keys++;
    if (token === "}" || token === "]") depth--;
    if ((token === "{" || token === "[") && ++depth > DEEPEST)
      throw refusal(`is nested more than ${DEEPEST} levels deep.`);
    if (wouldBeRounded(token)) throw refusal("has a number that would be rounded. Send it as a string.");
    return token;
  });
  if (keys !== countKeys(value)) throw refusal("has an object with the same key twice.");
  return value;
}

const MARK = `number-${randomUUID()}:`;
const MARKED_NUMBER = new RegExp(`"${MARK}([^"]+)"`, "g");

/** For the server's messages. A number that would be rounded is carried as marked text until it is written again. */
export const parseKeepingNumbers = (json: string): JsonObject =>
  parseObject(replaceTokens(json, (token) => (wouldBeRounded(token) ? `"${MARK}${token}"` : token)));

export const writeKeepingNumbers = (value: JsonObject): string =>
  JSON.stringify(value).replace(MARKED_NUMBER, "$1");

/** Taskbay takes such numbers only as text. */
export const withLargeNumbersAsText = (value: JsonObject): JsonObject =>
  parseObject(JSON.stringify(value).replaceAll(MARK, ""));
