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

/** With sorted keys and no null fields, as its digest has it. */
export function definitionText(tool: ToolDefinition): string {
  const fields = Object.entries(tool).filter(([, value]) => value !== null);
  return `${stringify(Object.fromEntries(fields), null, 2)}\n`;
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
