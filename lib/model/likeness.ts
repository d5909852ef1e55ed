import { digestOf } from "@/lib/platform/ids";
import { isObject } from "@/lib/platform/json";
import type { Section } from "./actions";

/**
 * How to know something again after reviewers have turned it down. It is compared by what it says, whatever its
 * letter case, spacing and JSON types are.
 */

const plainText = (text: string): string =>
  text
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .toLowerCase();

/** The same for `dry_run`, `dryRun` and `DRY-RUN`. */
const plainName = (name: string): string => plainText(name).replace(/[^\p{L}\p{N}]/gu, "");

/** Frameworks respell a tool's name, and put a server's before it: `deleteUser`, `mcp__crm__delete_user`. */
export function mayBeSameTool(one: string | null, other: string | null): boolean {
  if (!one || !other) return one === other;
  const [a, b] = [plainName(one), plainName(other)];
  return a.endsWith(b) || b.endsWith(a);
}

/** Without the characters that only give a value its shape, so that `"1,200"`, `1200` and `[1200]` say the same. */
function plainScalar(value: unknown): string {
  const text = plainText(String(value))
    .replace(/[\s"'[\]{},:]/g, "")
    .replace(/(?<=\w)\.$/, "");
  if (text === "true" || text === "false") return text === "true" ? "1" : "0";
  return /^[-+]?[\d.e]{1,15}$/.test(text) && Number.isFinite(Number(text)) ? String(Number(text)) : text;
}

type ListReading = "inOrder" | "asSet";

function plainValue(value: unknown, lists: ListReading): string {
  if (value === null || value === undefined) return "";
  if (Array.isArray(value)) {
    const items = value.map((item) => plainValue(item, lists));
    return (lists === "asSet" ? [...new Set(items)].sort() : items).join("");
  }
  return isObject(value) ? plainFields(value, lists).join("") : plainScalar(value);
}

/** Each field that is not empty. */
function plainFields(values: object, lists: ListReading): string[] {
  return Object.entries(values)
    .flatMap(([name, value]) => {
      const said = plainValue(value, lists);
      return said ? plainName(name) + said : [];
    })
    .sort();
}

export const looseDigestOf = (value: unknown): string => digestOf(plainValue(value, "inOrder"));

/** A digest of each argument, for both ways to read a list. It is stored with the revisions of calls. */
export type Likeness = Record<ListReading, string[]>;

export function likenessOf({ values }: Pick<Section, "values">): Likeness {
  return {
    inOrder: plainFields(values, "inOrder").map(digestOf),
    asSet: plainFields(values, "asSet").map(digestOf),
  };
}

/** An argument more or less does not make a call another. */
export function areAlike(one: Likeness, other: Likeness): boolean {
  const isWithin = (some: string[], all: string[]): boolean =>
    new Set([...some, ...all]).size === new Set(all).size;
  return (["inOrder", "asSet"] as const).some(
    (lists) => isWithin(one[lists], other[lists]) || isWithin(other[lists], one[lists]),
  );
}
