import { z } from "zod";
import { isObject, type JsonObject } from "@/lib/platform/json";
import { type Form, formWithFieldsFor, readForm } from "./forms/form";

export const RISKS = ["low", "medium", "high"] as const;
export type Risk = (typeof RISKS)[number];

/** Not z.record, which copies an object and loses a key called __proto__ on the way. */
export const objectSchema = z.unknown().refine(isObject, "must be an object").meta({ type: "object" });

const callSchema = z.strictObject({
  id: z.string().describe("What the reply to the agent names."),
  callId: z.string().optional().describe("What the tool's result names."),
  name: z.string(),
  args: objectSchema,
});
export type ToolCall = z.infer<typeof callSchema>;

export const messageActionSchema = z.strictObject({
  kind: z.literal("send_message"),
  text: z.string(),
  data: z.unknown().default(null),
});

export const valuesActionSchema = z.strictObject({
  kind: z.literal("send_data"),
  form: z.unknown().default(null),
  values: objectSchema,
});

/** What is approved. Its digest is the SHA-256 of its JSON with sorted keys, so these shapes never change. */
export const actionSchema = z
  .union([
    messageActionSchema,
    valuesActionSchema,
    z.strictObject({ kind: z.literal("send_data"), calls: z.array(callSchema) }),
  ])
  .meta({ id: "Action" });
export type Action = z.infer<typeof actionSchema>;

export const callsOf = (action: Action): ToolCall[] => ("calls" in action ? action.calls : []);

/** A part of an action as people read and edit it: one tool call, or all of any other action. */
export interface Section {
  tool: string | null;
  form: Form;
  values: JsonObject;
}

const TEXT: Form = { fields: [{ name: "text", label: "Message", type: "multiline", required: true }] };

export function sectionsOf(action: Action): Section[] {
  if ("calls" in action)
    return action.calls.map(({ name, args }) => ({
      tool: name,
      form: formWithFieldsFor(args),
      values: args,
    }));
  if ("values" in action)
    return [
      { tool: null, form: formWithFieldsFor(action.values, readForm(action.form)), values: action.values },
    ];
  const values = { text: action.text, ...(action.data !== null && { data: action.data }) };
  return [{ tool: null, form: formWithFieldsFor(values, TEXT), values }];
}

/** The same action with other values in its sections. */
export function withValues(action: Action, values: JsonObject[]): Action {
  if ("calls" in action)
    return { ...action, calls: action.calls.map((call, at) => ({ ...call, args: values[at] ?? call.args })) };
  const [only = {}] = values;
  if ("values" in action) return { ...action, values: only };
  return { ...action, text: typeof only.text === "string" ? only.text : "", data: only.data ?? null };
}
