import { isObject } from "@/lib/platform/json";
import { objectAt } from "./messages";

/** A modern request repeats parts of its body in headers, for whatever routes it. */

const IN_BASE64 = /^=\?base64\?(.*)\?=$/;

export function encodeHeader(value: string): string {
  const isPlain = /^[\x21-\x7e]([\x20-\x7e]*[\x21-\x7e])?$/.test(value) && !IN_BASE64.test(value);
  return isPlain ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}

/** Null for base64 that is not well formed. */
export function decodeHeader(header: string): string | null {
  const encoded = IN_BASE64.exec(header)?.[1];
  if (encoded === undefined) return header;
  const value = Buffer.from(encoded, "base64").toString();
  return Buffer.from(value).toString("base64") === encoded ? value : null;
}

/** The arguments that a tool's schema wants repeated, by the name of their header. */
export function mirroredArguments(schema: unknown, value: unknown): [header: string, value: string][] {
  const name = objectAt(schema)?.["x-mcp-header"];
  if (typeof name === "string" && ["string", "number", "boolean"].includes(typeof value))
    return /^[\w!#$%&'*+.^`|~-]+$/.test(name) ? [[`mcp-param-${name.toLowerCase()}`, String(value)]] : [];
  if (!isObject(value)) return [];
  return Object.entries(objectAt(schema, "properties") ?? {}).flatMap(([property, itsSchema]) =>
    mirroredArguments(itsSchema, value[property]),
  );
}
