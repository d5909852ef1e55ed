import { z } from "zod";
import { excerpt, type JsonObject } from "@/lib/platform/json";
import { LIMITS } from "@/lib/platform/limits";
import { field, objectField, textField, textsField } from "@/lib/platform/loose-json";

const choiceSchema = z.object({ value: z.union([z.string(), z.number(), z.boolean()]), label: z.string() });

const fieldSchema = z.object({
  name: z.string(),
  label: z.string(),
  description: z.string().nullish(),
  type: z
    .enum(["text", "multiline", "number", "integer", "boolean", "choice", "json"])
    .describe("`json` stands for whatever a flat form cannot say, and takes any value."),
  required: z.boolean(),
  choices: z.array(choiceSchema).nullish(),
  default: z.unknown().nullish(),
  min: z.number().nullish().describe("Of a number, or of a text's length."),
  max: z.number().nullish(),
});
export type Field = z.infer<typeof fieldSchema>;

export const formSchema = z
  .object({
    title: z.string().nullish(),
    description: z.string().nullish(),
    submitLabel: z.string().nullish(),
    fields: z.array(fieldSchema),
  })
  .meta({ id: "Form" });
export type Form = z.infer<typeof formSchema>;

/**
 * Reads `{title?, description?, submitLabel?, order?, schema}`, or gives null if it holds no form. A
 * `pattern` is left out, because an agent's regular expression could run for ever.
 */
export function readForm(raw: unknown): Form | null {
  const schema = objectField(raw, "schema");
  const properties = objectField(schema, "properties") ?? {};
  const names = Object.keys(properties);
  if (names.length === 0 || names.length > LIMITS.formFields) return null;
  if (JSON.stringify(raw).length > LIMITS.proposalBytes) return null;
  const required = textsField(schema, "required");
  const order = new Set([...textsField(raw, "order").filter((name) => names.includes(name)), ...names]);
  return {
    title: shortenedText(raw, "title", 200) ?? shortenedText(schema, "title", 200),
    description: shortenedText(raw, "description", 2000) ?? shortenedText(schema, "description", 2000),
    submitLabel: shortenedText(raw, "submitLabel", 40),
    fields: [...order].map((name) => readField(name, properties[name], required.includes(name))),
  };
}

function shortenedText(source: unknown, name: string, length: number): string | undefined {
  return excerpt(textField(source, name) ?? "", length) || undefined;
}

export function readField(name: string, schema: unknown, required: boolean): Field {
  const about = {
    name,
    label: shortenedText(schema, "title", 200) ?? name,
    description: shortenedText(schema, "description", 1000),
    required,
    default: field(schema, "default"),
  };
  const choices = readChoices(schema);
  if (choices) return { ...about, type: "choice", choices };

  const type = field(schema, "type");
  const bound = (key: string): number | undefined => z.number().safeParse(field(schema, key)).data;
  if (type === "number" || type === "integer")
    return { ...about, type, min: bound("minimum"), max: bound("maximum") };
  if (type !== "string") return { ...about, type: type === "boolean" ? type : "json" };
  const textType = field(schema, "format") === "multiline" ? "multiline" : "text";
  return { ...about, type: textType, min: bound("minLength"), max: bound("maxLength") };
}

function readChoices(schema: unknown): Field["choices"] {
  const labels = textsField(schema, "enumNames");
  return z
    .array(choiceSchema.shape.value)
    .min(1)
    .safeParse(field(schema, "enum"))
    .data?.map((value, at) => ({ value, label: labels[at] ?? String(value) }));
}

/** The form with a field for every one of `values`. Those that it lacked take their type from the value. */
export function formWithFieldsFor(values: JsonObject, form: Form | null = null): Form {
  const known = new Set(form?.fields.map(({ name }) => name));
  const inferred = Object.entries(values)
    .filter(([name]) => !known.has(name))
    .map(([name, value]): Field => ({ name, label: name, type: typeOf(value), required: false }));
  return { ...form, fields: [...(form?.fields ?? []), ...inferred] };
}

function typeOf(value: unknown): Field["type"] {
  if (typeof value === "string") return value.length > 80 ? "multiline" : "text";
  if (typeof value === "number") return "number";
  return typeof value === "boolean" ? "boolean" : "json";
}
