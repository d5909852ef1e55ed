import { TaskbayError } from "@/lib/platform/errors";
import { hasRoundedNumber, isObject, type JsonObject, parseJson } from "@/lib/platform/json";
import type { Field, Form } from "./form";
import { readNumber } from "./typed-number";

/** Between a form's values and the texts in its controls. The browser and the server both run this. */

export function fieldValue(values: JsonObject, name: string): unknown {
  return Object.hasOwn(values, name) ? values[name] : undefined;
}

export function defaultsOf({ fields }: Form): JsonObject {
  return Object.fromEntries(
    fields
      .map((one) => [one.name, one.default ?? (one.type === "boolean" ? false : undefined)] as const)
      .filter(([, value]) => value !== undefined),
  );
}

/** What the field's control holds for a value. A choice is known by its JSON. */
export function textOf({ type }: Field, value: unknown): string {
  if (value === undefined) return "";
  if (type === "boolean") return value === true ? "true" : "";
  if (type === "text" || type === "multiline")
    return typeof value === "string" ? value.replace(/\r\n?/g, "\n") : JSON.stringify(value);
  return JSON.stringify(value, null, 2);
}

export interface FormReading {
  values: JsonObject;
  /** By field name, why what was typed cannot be used. */
  problems: Map<string, string>;
}

/** Reads the controls, in the order of the fields. One that was left alone keeps its value in `base` exactly. */
export function readControls(form: Form, base: JsonObject, typed: (string | undefined)[]): FormReading {
  const values = new Map(Object.entries(base));
  const problems = new Map<string, string>();
  form.fields.forEach((one, at) => {
    const before = values.get(one.name);
    const text = typed[at]?.replace(/\r\n?/g, "\n");
    const read =
      text === undefined || text === textOf(one, before) ? { value: before } : readTyped(one, text, before);
    const problem = "problem" in read ? read.problem : problemWith(one, read.value);
    if (problem) problems.set(one.name, problem);
    if ("problem" in read) return;
    if (read.value === undefined) values.delete(one.name);
    else values.set(one.name, read.value);
  });
  return { values: Object.fromEntries(values), problems };
}

/** Whether every control still holds what it was given. */
export function isUntouched({ fields }: Form, base: JsonObject, typed: (string | undefined)[]): boolean {
  return fields.every((one, at) =>
    [undefined, textOf(one, fieldValue(base, one.name))].includes(typed[at]?.replace(/\r\n?/g, "\n")),
  );
}

/** Stray spaces at the ends are dropped, unless the value had some there. Then they matter, as in code or a file. */
function readText(typed: string, before: unknown, isMultiline: boolean): string {
  const old = typeof before === "string" ? before : "";
  const start = isMultiline || /^\s/.test(old) ? typed : typed.trimStart();
  const text = /\s/.test(old.slice(-1)) ? start : start.trimEnd();
  return usesOnlyCrlf(old) ? text.replaceAll("\n", "\r\n") : text;
}

export const usesOnlyCrlf = (text: string): boolean =>
  text.includes("\r\n") && !/\r(?!\n)|(?<!\r)\n/.test(text);

function readTyped(
  { type }: Field,
  typed: string,
  before: unknown,
): { value: unknown } | { problem: string } {
  const text = typed.trim();
  if (type === "boolean") return { value: text !== "" };
  if (text === "") return { value: undefined };
  if (type === "text" || type === "multiline")
    return { value: readText(typed, before, type === "multiline") };
  if (type === "number" || type === "integer") return readNumber(text);
  try {
    const value = parseJson(text);
    return hasRoundedNumber(text) ? { problem: "holds a number too long to keep exactly" } : { value };
  } catch {
    return { problem: "must be JSON, with text in double quotes" };
  }
}

function problemWith(one: Field, value: unknown): string | null {
  if (value === undefined) return one.required ? "is required" : null;
  switch (one.type) {
    case "json":
      return null;
    case "boolean":
      return typeof value === "boolean" ? null : "must be true or false";
    case "choice":
      return one.choices?.some((choice) => choice.value === value) ? null : "must be one of its choices";
    case "number":
    case "integer":
      if (typeof value !== "number" || !Number.isFinite(value)) return "must be a number";
      if (one.type === "integer" && !Number.isInteger(value)) return "must be a whole number";
      return outOfRange(one, value, "be", "");
    case "text":
    case "multiline":
      if (typeof value !== "string") return "must be text";
      if (one.required && value.trim() === "") return "is required";
      return outOfRange(one, [...value].length, "have", " characters");
  }
}

function outOfRange({ min, max }: Field, size: number, verb: string, unit: string): string | null {
  if (size < (min ?? -Infinity)) return `must ${verb} at least ${min}${unit}`;
  return size > (max ?? Infinity) ? `must ${verb} at most ${max}${unit}` : null;
}

/** The values, or `values_invalid` with each field that is wrong. */
export function requireValidControls(form: Form, { values, problems }: FormReading): JsonObject {
  const said = form.fields.flatMap(({ name, label }) =>
    problems.has(name) ? `${label} ${problems.get(name)}.` : [],
  );
  if (said.length > 0) throw new TaskbayError("values_invalid", said.slice(0, 5).join(" "));
  return values;
}

export function requireValues(form: Form, values: unknown): void {
  if (!isObject(values)) throw new TaskbayError("values_invalid", "A form's values must be a JSON object.");
  const names = new Set(form.fields.map(({ name }) => name));
  const stray = Object.keys(values).find((name) => !names.has(name));
  if (stray !== undefined)
    throw new TaskbayError("values_invalid", `The form has no field called "${stray.slice(0, 100)}".`);
  requireValidControls(form, readControls(form, values, []));
}
