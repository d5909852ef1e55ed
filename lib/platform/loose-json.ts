import { isObject, type JsonObject } from "./json";

/** Readers for JSON whose shape cannot be trusted. Each takes anything and gives the nearest usable value. */

export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // "ping", "[DONE]", an empty frame or a proxy's error page.
    return undefined;
  }
}

/** Protobuf JSON allows both `taskId` and `task_id`. Null counts as absent. */
export function field(source: unknown, name: string): unknown {
  if (!isObject(source)) return undefined;
  return source[name] ?? source[snakeCase(name)] ?? undefined;
}

/** The names are ours and few, and each is asked for several times an event. */
const snakeCases = new Map<string, string>();

function snakeCase(name: string): string {
  let known = snakeCases.get(name);
  if (!known) snakeCases.set(name, (known = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)));
  return known;
}

/** The keys with a value that `field` would not read under any of these names: others, and second spellings. */
export function otherKeys(source: unknown, names: string[]): string[] {
  if (!isObject(source)) return [];
  const given = Object.keys(source).filter((key) => source[key] !== null && source[key] !== undefined);
  const read = names.map((name) => (given.includes(name) ? name : snakeCase(name)));
  return given.filter((key) => !read.includes(key));
}

export function textField(source: unknown, name: string): string | undefined {
  const value = field(source, name);
  return (typeof value === "string" && value !== "") || typeof value === "number" ? String(value) : undefined;
}

export function objectField(source: unknown, name: string): JsonObject | undefined {
  const value = field(source, name);
  return isObject(value) ? value : undefined;
}

export function objectsField(source: unknown, name: string): JsonObject[] {
  const value = field(source, name);
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function textsField(source: unknown, name: string): string[] {
  const value = field(source, name);
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}
