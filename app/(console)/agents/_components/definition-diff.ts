import { diffLines } from "diff";
import { stringify } from "safe-stable-stringify";
import type { ToolDefinition } from "@/lib/model/tool-definition";

export interface Stretch {
  kind: "same" | "added" | "removed" | "skipped";
  text: string;
}

const CONTEXT_LINES = 3;
/** The time that comparing takes grows with the square of this. */
const MOST_CHANGED_LINES = 500;

const MOST_SPACES_PER_CHARACTER = 8;

/** About how many spaces indenting would add. */
function indentationOf(value: unknown, depth = 0): number {
  const inner = value && typeof value === "object" ? Object.values(value) : [];
  return inner.reduce((sum: number, one) => sum + indentationOf(one, depth + 1), 2 * depth);
}

/** With sorted keys and no null fields, as its digest has it. Indenting a deeply nested one would multiply its size. */
export function definitionText(tool: ToolDefinition): string {
  const fields = Object.entries(tool).filter(([, value]) => value !== null);
  const indents = indentationOf(tool) <= MOST_SPACES_PER_CHARACTER * JSON.stringify(tool).length;
  return `${stringify(Object.fromEntries(fields), null, indents ? 2 : 0)}\n`;
}

/** Every line that differs, with a few unchanged ones around it. With no `before`, all of it is added. */
export function definitionDiff(before: ToolDefinition | null, after: ToolDefinition): Stretch[] {
  const [old, now] = [before ? definitionText(before) : "", definitionText(after)];
  const changes = diffLines(old, now, { maxEditLength: MOST_CHANGED_LINES }) ?? [
    { value: old, added: false, removed: true },
    { value: now, added: true, removed: false },
  ];
  return changes.flatMap(({ value, added, removed }): Stretch[] => {
    const text = value.replace(/\n$/, "");
    if (added || removed) return text ? [{ kind: added ? "added" : "removed", text }] : [];
    const lines = text.split("\n");
    const skipped = lines.length - 2 * CONTEXT_LINES;
    if (skipped < 2) return [{ kind: "same", text }];
    return [
      { kind: "same", text: lines.slice(0, CONTEXT_LINES).join("\n") },
      { kind: "skipped", text: `${skipped} unchanged lines` },
      { kind: "same", text: lines.slice(-CONTEXT_LINES).join("\n") },
    ];
  });
}
