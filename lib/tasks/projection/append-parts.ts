import { isDeepStrictEqual } from "node:util";
import type { Part } from "@/lib/model/parts";

function describedAlike(one: Part, other: Part): boolean {
  return (
    one.mediaType === other.mediaType &&
    one.filename === other.filename &&
    isDeepStrictEqual(one.metadata, other.metadata)
  );
}

/** Adds to `parts` in place, joining text that continues text. */
export function appendParts(parts: Part[], more: Part[]): Part[] {
  for (const part of more) {
    const last = parts.at(-1);
    if (part.text === "") continue;
    if (last?.text !== undefined && part.text !== undefined && describedAlike(last, part)) {
      parts[parts.length - 1] = { ...last, text: last.text + part.text };
    } else {
      parts.push(part);
    }
  }
  return parts;
}
