import type { Section } from "@/lib/model/actions";
import { fieldValue } from "@/lib/model/forms/values";
import type { JsonObject } from "@/lib/platform/json";

/** The edit form runs this in the browser, so it must import no schema: that would bring all of zod with it. */

export interface ValueChange {
  label: string;
  before: unknown;
  after: unknown;
}

/** `edited` has the values that take the place of each section's. */
export function changesTo(sections: Section[], edited: JsonObject[]): ValueChange[] {
  return sections.flatMap(({ tool, form, values }, at) => {
    const labels = new Map(form.fields.map(({ name, label }) => [name, label]));
    return [...new Set([...Object.keys(values), ...Object.keys(edited[at] ?? {})])]
      .map((name) => ({
        label: `${sections.length > 1 ? `${at + 1}. ${tool}: ` : ""}${labels.get(name) ?? name}`,
        before: fieldValue(values, name),
        after: fieldValue(edited[at] ?? values, name),
      }))
      .filter(({ before, after }) => JSON.stringify(before) !== JSON.stringify(after));
  });
}
