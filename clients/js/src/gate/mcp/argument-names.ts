import { isPlainObject } from "../../json.js";
import { field } from "../field.js";

/** By way of upper case, because Go also reads "ſ" as "s". */
const inOneCase = (name: string): string => name.toUpperCase().toLowerCase();

/**
 * Throws if a name in the arguments differs only in letter case from one in the schema, or from one beside it. A server
 * that ignores case would run the value of "Path", while a rule or a reviewer went by "path".
 */
export function requireClearNames(value: unknown, schema: unknown): void {
  if (Array.isArray(value)) for (const item of value) requireClearNames(item, field(schema, "items"));
  if (!isPlainObject(value)) return;
  const properties = field(schema, "properties");
  const declared = new Map(Object.entries(isPlainObject(properties) ? properties : {}));
  const spellings = new Map([...declared.keys()].map((name) => [inOneCase(name), name]));
  // A map, such as one of environment variables, keeps both spellings in any language.
  const mapValues = field(schema, "additionalProperties");
  const isMap = declared.size === 0 && isPlainObject(mapValues);

  for (const [name, child] of Object.entries(value)) {
    const other = spellings.get(inOneCase(name));
    if (other !== undefined && !declared.has(name))
      throw new Error(
        `The argument ${JSON.stringify(name)} could be read as ${JSON.stringify(other)}. Use only that spelling.`,
      );
    if (!isMap) spellings.set(inOneCase(name), name);
    requireClearNames(child, declared.get(name) ?? mapValues);
  }
}
