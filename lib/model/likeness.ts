import { digestOf } from "@/lib/platform/ids";
import { isObject } from "@/lib/platform/json";
import type { Section } from "./actions";

/** How to know something again after reviewers have turned it down. Spelling it in another way does not make it another. */

const plainText = (text: string): string =>
  text
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .replace(/\s+/g, " ")
    .trim()
    .toLowerCase();

/** The same for `dry_run`, `dryRun` and `DRY-RUN`. */
const plainName = (name: string): string => plainText(name).replace(/[^\p{L}\p{N}]/gu, "");

/** Without the server's name that some frameworks put before it, as in `mcp__crm__delete_user`. */
export const plainToolName = (tool: string | null): string =>
  plainName(tool?.split(/__|[.:/]/).findLast(plainName) ?? "");

function plainValue(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plainValue);
  if (isObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([name, inner]) => [plainName(name), plainValue(inner)]),
    );
  const text = plainText(String(value));
  return text !== "" && Number.isFinite(Number(text)) ? Number(text) : text;
}

/** Equal for values that differ only in spacing, letter case, or in being a number or its text. */
export const looseDigestOf = (value: unknown): string => digestOf(plainValue(value));

/** A call by its tool and a digest of each argument. It is stored with the revisions of calls. */
export interface Likeness {
  tool: string;
  args: string[];
}

export function likenessOf({ tool, values }: Pick<Section, "tool" | "values">): Likeness {
  return {
    tool: plainToolName(tool),
    args: Object.entries(values)
      .map(([name, value]) => looseDigestOf({ [name]: value }))
      .sort(),
  };
}

/** An argument more or less does not make a call another. */
export function areAlike(one: Likeness, other: Likeness): boolean {
  const isWithin = (some: string[], all: Set<string>): boolean => some.every((digest) => all.has(digest));
  return (
    one.tool === other.tool &&
    (isWithin(one.args, new Set(other.args)) || isWithin(other.args, new Set(one.args)))
  );
}
