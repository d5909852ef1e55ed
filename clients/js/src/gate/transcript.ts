import { closeSync, openSync, readSync, statSync } from "node:fs";
import { isPlainObject, textOrNull } from "../json.js";
import type { JsonObject } from "./agents/coding-agent.js";
import { field, itemsOf, parseOrNull } from "./field.js";

/** A transcript can grow to hundreds of megabytes, and the hook runs before every tool. */
const TAIL_BYTES = 2 * 1024 * 1024;

function readTail(file: string): string {
  try {
    const { size } = statSync(file);
    if (size === 0) return "";
    const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
    const descriptor = openSync(file, "r");
    readSync(descriptor, tail, { position: size - tail.length });
    closeSync(descriptor);
    return tail.toString();
  } catch {
    // An agent may keep no transcript, or not have written it yet.
    return "";
  }
}

/** The last lines of a coding agent's transcript, the newest first. */
export function* recentLines(file: string): Generator<JsonObject> {
  for (const text of readTail(file).split("\n").reverse()) {
    const line = parseOrNull(text);
    if (isPlainObject(line)) yield line;
  }
}

/** The text of a message's content, which is a string or a list of parts. */
export function textIn(content: unknown): string {
  const parts = itemsOf(content).flatMap((part) => textOrNull(field(part, "text")) ?? []);
  return textOrNull(content) ?? parts.join("\n");
}
