import { excerpt, isObject, type JsonObject } from "@/lib/platform/json";
import { LIMITS } from "@/lib/platform/limits";
import { type Field, readField } from "./form";
import { fieldValue } from "./values";

export interface ToolField extends Field {
  /** What the tool takes when the argument is left out, as JSON. */
  ifLeftOut?: string;
}

/** The arguments that a tool's schema names, in its order. Every word in them is the server's own. */
export function fieldsOfSchema(schema: JsonObject | null | undefined): ToolField[] {
  if (!schema) return [];
  const { properties, required } = flattened(schema, schema);
  const requiredNames = new Set([required].flat());
  // References let a small schema give every field the same long list.
  let room: number = LIMITS.proposalBytes;
  return Object.entries(isObject(properties) ? properties : {})
    .slice(0, LIMITS.argsPerCall)
    .map(([name, property]) => {
      const { enum: choices, default: assumed, ...plain } = flattened(property, schema);
      const fits = room > 0 && (room -= JSON.stringify(choices ?? []).length) > 0;
      const field = readField(name, fits ? { ...plain, enum: choices } : plain, requiredNames.has(name));
      // As a note, since a form would fill its own default in, and so change the call.
      return {
        ...field,
        ifLeftOut: assumed === undefined ? undefined : excerpt(JSON.stringify(assumed), 200),
      };
    });
}

const COMBINING = [
  "$ref",
  "allOf",
  "anyOf",
  "oneOf",
  "if",
  "dependentSchemas",
  "dependencies",
  "patternProperties",
];

/** Whether `fieldsOfSchema` has all the names. A schema that combines others can name more arguments in those. */
export const namesAllInOnePlace = (schema: JsonObject): boolean =>
  !COMBINING.some((keyword) => keyword in schema);

/** `enumNames` is not among them: a choice is shown as the value that is sent. */
const KEYWORDS =
  "properties required title description type format default enum minimum maximum minLength maxLength".split(
    " ",
  );
/** References can go round in a circle. */
const MOST_STEPS = 8;
const MOST_ALTERNATIVES = 300;
const LONGEST_TEXT = 2000;

/** Sees through what generators wrap a plain value in: a local `$ref`, a lone `allOf`, and "or null". */
function flattened(schema: unknown, root: JsonObject, steps = MOST_STEPS): JsonObject {
  if (!isObject(schema) || steps === 0) return {};
  const { $ref, allOf, anyOf, oneOf, type } = schema;
  const listOf = (list: unknown): unknown[] =>
    Array.isArray(list) && list.length <= MOST_ALTERNATIVES ? list : [];
  const ways = listOf(allOf ?? anyOf ?? oneOf).filter((way) => !isObject(way) || way.type !== "null");
  const inner = typeof $ref === "string" ? localTarget($ref, root) : ways.length === 1 ? ways[0] : undefined;
  const constants = ways.map((way) => (isObject(way) ? way.const : undefined));
  const types = listOf(type).filter((one) => one !== "null");
  const own = KEYWORDS.flatMap((keyword) => {
    const value = schema[keyword];
    return value === undefined
      ? []
      : [[keyword, typeof value === "string" ? value.slice(0, LONGEST_TEXT) : value]];
  });
  return {
    ...flattened(inner, root, steps - 1),
    ...(constants.length > 1 && !constants.includes(undefined) && { enum: constants }),
    ...Object.fromEntries(own),
    ...(types.length === 1 && { type: types[0] }),
  };
}

function localTarget(ref: string, root: JsonObject): unknown {
  const [start, ...steps] = ref.split("/", MOST_STEPS);
  if (start !== "#") return undefined;
  return steps.reduce<unknown>((at, step) => (isObject(at) ? fieldValue(at, step) : undefined), root);
}

const YES_OR_NO = [true, false].map((value) => ({ value, label: String(value) }));

/** For editing: labelled with the argument's real name, and able to hold the value that it has now. */
export function fieldForEditing({ ifLeftOut, ...field }: ToolField, value: unknown): Field {
  const { name, label, description, type } = field;
  const about = [label !== name && label, description].filter(Boolean).join(": ");
  const words = [about, ifLeftOut && `If left out: ${ifLeftOut}`].filter(Boolean).join(" · ");
  const named = { ...field, label: name, description: words && `The server says: ${words}` };
  const isNoText = type === "text" && value !== undefined && typeof value !== "string";
  if (value === null || isNoText || (typeof value === "string" && value.trim() === ""))
    return { ...named, type: "json", choices: null };
  // A box cannot tell "false" from "not set".
  if (type === "boolean" && typeof value !== "boolean")
    return { ...named, type: "choice", choices: YES_OR_NO };
  const isLong = type === "text" && typeof value === "string" && value.length > 80;
  return isLong ? { ...named, type: "multiline" } : named;
}

const TYPE_OF: Partial<Record<Field["type"], string>> = {
  text: "string",
  multiline: "string",
  number: "number",
  integer: "number",
  boolean: "boolean",
};

/** A quick look at the type and the choices, which is all that a page can afford. */
export function plainlyMisfits({ type, choices }: Field, value: unknown): boolean {
  if (value === null) return false;
  if (choices) return !choices.some((choice) => choice.value === value);
  return typeof value !== (TYPE_OF[type] ?? typeof value);
}
