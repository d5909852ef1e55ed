import { type Action, sectionsOf } from "@/lib/model/actions";
import { digestOf } from "@/lib/platform/ids";
import { isObject } from "@/lib/platform/json";

/** Whether two actions ask for the same thing. Spelling a value in another way does not make it another. */

function normalized(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(normalized);
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, normalized(inner)]));
  const text = String(value)
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .replace(/\s+/g, " ")
    .trim()
    .toLowerCase();
  return text !== "" && Number.isFinite(Number(text)) ? Number(text) : text;
}

const isSame = (one: unknown, other: unknown): boolean =>
  digestOf(normalized(one)) === digestOf(normalized(other));

/**
 * Whether an agent's two proposals have a call in common. Neither a new ID nor an argument more or less makes
 * a call another.
 */
export function sharesCall(one: Action, other: Action): boolean {
  const callsIn = (action: Action): { tool: unknown; args: Map<string, string> }[] =>
    sectionsOf(action).map(({ tool, values }) => ({
      tool: normalized(tool),
      args: new Map(Object.entries(values).map(([name, value]) => [name, digestOf(normalized(value))])),
    }));
  const isWithin = (some: Map<string, string>, all: Map<string, string>): boolean =>
    [...some].every(([name, digest]) => all.get(name) === digest);
  const known = callsIn(one);
  return callsIn(other).some(({ tool, args }) =>
    known.some((call) => call.tool === tool && (isWithin(args, call.args) || isWithin(call.args, args))),
  );
}

/** For each field that both actions fill in, whether they agree on it. */
function agreements(one: Action, other: Action): boolean[] {
  if (!("values" in one && "values" in other)) return [];
  return Object.keys(one.values)
    .filter((name) => Object.hasOwn(other.values, name))
    .map((name) => isSame(one.values[name], other.values[name]));
}

export function changesValueOf(written: Action, earlier: Action): boolean {
  return agreements(written, earlier).includes(false);
}

/** Whether what a person wrote says the same as an earlier action. Adding or dropping a field is no change. */
export function repeats(written: Action, earlier: Action): boolean {
  if ("text" in written && "text" in earlier)
    return (
      isSame(written.text, earlier.text) && (written.data === null || isSame(written.data, earlier.data))
    );
  const agreed = agreements(written, earlier);
  return agreed.length > 0 && !agreed.includes(false);
}
