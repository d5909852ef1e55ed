import { isObject, type JsonObject } from "@/lib/platform/json";
import { A2UI_LIMITS } from "./limits";
import { childOf, type DataWriter, type Path, readPath, toPointer, valueAt } from "./pointer";

/**
 * An agent assumes that the fields still hold what it was sent, and so updates only the rest. These put those
 * values back, for a page that was opened since.
 */

const FIELDS = ["TextField", "CheckBox", "ChoicePicker", "Slider", "DateTimeInput"];

interface SurfaceFields {
  components: Map<string, JsonObject>;
  /** The pointers that fields are bound to. Nothing else is taken from an action, whose copy may be stale. */
  fields: Set<string>;
  /** The pointers that have a field somewhere below them. */
  holders: Set<string>;
  writer: DataWriter;
}

/** Passes over any other component, and a field that is obscured or whose path starts at a list's item. */
export function recordFieldBinding(
  { fields, holders }: SurfaceFields,
  { component, variant, value }: JsonObject,
): void {
  const pointer =
    FIELDS.some((name) => name === component) && variant !== "obscured" && absolutePointer(value);
  if (!pointer || pointer.length > A2UI_LIMITS.nameLength) return;
  fields.add(pointer);
  for (const { index } of pointer.matchAll(/\//g)) holders.add(pointer.slice(0, index));
}

export function restoreSent(
  form: SurfaceFields,
  { sourceComponentId, context }: JsonObject,
  model: unknown,
): void {
  restore(form, [], model);
  const button = typeof sourceComponentId === "string" && form.components.get(sourceComponentId);
  const bindings = valueAt(button, ["action", "event", "context"]);
  for (const [key, value] of Object.entries(isObject(context) ? context : {})) {
    const pointer = absolutePointer(childOf(bindings, key));
    if (pointer) restore(form, readPath(pointer), value);
  }
}

function absolutePointer(binding: unknown): string | null {
  const pointer = childOf(binding, "path");
  return typeof pointer === "string" && pointer.startsWith("/") ? pointer : null;
}

function restore(form: SurfaceFields, path: Path, value: unknown): void {
  const pointer = toPointer(path);
  if (value === undefined || value === null) return;
  if (path.length > 0 && form.fields.has(pointer)) return form.writer.write(readPath(pointer), value);
  if (isObject(value) && form.holders.has(pointer))
    for (const [key, child] of Object.entries(value)) restore(form, [...path, key], child);
}
