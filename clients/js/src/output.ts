/** Taskbay takes 1 MiB, and JSON spends at most six bytes on a character. */
const OUTPUT_BYTES = 1024 * 1024;
const SHORTENED_CHARACTERS = 150_000;

function describeUnusual(_name: string, value: unknown): unknown {
  if (value instanceof Error) return `${value.name}: ${value.message}`;
  if (value instanceof Map || value instanceof Set) return [...value];
  const isInexact = typeof value === "number" && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER);
  return isInexact || typeof value === "bigint" ? String(value) : value;
}

/** A tool may return anything. This makes JSON of it that is small enough to report. */
export function reportableOutput(output: unknown): unknown {
  let json: string | undefined;
  try {
    json = JSON.stringify(output, describeUnusual);
  } catch {
    return "[This output cannot be written as JSON.]";
  }
  if (json === undefined) return undefined;
  if (new TextEncoder().encode(json).length <= OUTPUT_BYTES) return JSON.parse(json);
  const text = typeof output === "string" ? output : json;
  const start = text.slice(0, SHORTENED_CHARACTERS).replace(/[\ud800-\udbff]$/, "");
  return `${start}\n[Shortened from ${text.length} characters.]`;
}
