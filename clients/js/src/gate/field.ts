// Reads JSON that another program wrote, whose shape may differ in its next release.
import { isPlainObject } from "../json.js";

export function field(value: unknown, ...names: string[]): unknown {
  return names.reduce((found, name) => (isPlainObject(found) ? found[name] : undefined), value);
}

export const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function parseOrNull(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}
