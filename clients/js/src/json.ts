import { TaskbayError } from "./errors.js";

/** Also true of an object from another realm, such as a test runner's sandbox. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Text that is no JSON object reads as an empty one. */
export function parseObject(text: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text);
    return isPlainObject(value) ? value : {};
  } catch {
    return {};
  }
}

export const textOrNull = (value: unknown): string | null => (typeof value === "string" ? value : null);

function kindOf(value: unknown): string {
  if (value === undefined || typeof value === "number") return String(value);
  return `of type ${typeof value === "object" ? value?.constructor?.name : typeof value}`;
}

function write(value: unknown, path: string, parents: unknown[]): string {
  if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value))
    return JSON.stringify(value);
  if (parents.includes(value)) throw new TaskbayError("invalid_arguments", `${path} contains itself.`);
  const within = [...parents, value];
  if (Array.isArray(value))
    return `[${Array.from(value, (item, index) => write(item, `${path}[${index}]`, within)).join(",")}]`;
  if (!isPlainObject(value))
    throw new TaskbayError(
      "invalid_arguments",
      `${path} is ${kindOf(value)}, which JSON cannot hold. Pass it as text or as plain JSON.`,
    );
  const members = Object.keys(value)
    .filter((name) => value[name] !== undefined)
    .sort()
    .map((name) => `${JSON.stringify(name)}:${write(value[name], `${path}.${name}`, within)}`);
  return `{${members.join(",")}}`;
}

/**
 * The arguments as RFC 8785 JSON. It refuses any value that JSON would change, because reviewers would then see
 * one thing while the program means another. A property that is undefined counts as absent.
 */
export function canonicalArguments(args: unknown): string {
  if (!isPlainObject(args)) throw new TaskbayError("invalid_arguments", "args must be a plain object.");
  return write(args, "args", []);
}
