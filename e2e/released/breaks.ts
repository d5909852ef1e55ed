import { isDeepStrictEqual } from "node:util";

const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
const NESTED = ["items", "additionalProperties", "propertyNames"];
const UNDERSTOOD = [
  ...LOWER_BOUNDS,
  ...UPPER_BOUNDS,
  ...NESTED,
  "type",
  "enum",
  "const",
  "properties",
  "required",
  "default",
  "id",
];

/** Each way in which the interface `now` would break a caller of `then`. Adding is no break. */
export function breaks(then, now) {
  const input = comparer(then, now, true);
  const output = comparer(then, now, false);
  const problems = Object.entries(then).flatMap(([name, old]) => {
    const [kind] = name.split(" ");
    if (!(name in now)) return `${name}: removed`;
    // A schema is compared where it is used, because that says which way its values travel.
    if (kind === "schema") return [];
    if (kind === "command") return input(old, now[name], name);
    if (kind !== "route") return old === now[name] ? [] : `${name}: changed`;

    const { operationId, parameters, body, answers } = now[name];
    return [
      ...(operationId === old.operationId ? [] : [`${name}: its operationId changed`]),
      ...input(old.parameters, parameters, `${name} parameters`),
      ...(body && !old.body ? [`${name}: now needs a body`] : []),
      ...(old.body ? input(old.body, body ?? false, `${name} body`) : []),
      ...Object.entries(old.answers).flatMap(([key, schema]) =>
        output(schema, answers[key] ?? false, `${name} ${key}`),
      ),
    ];
  });
  return [...new Set(problems)];
}

/** A schema's alternatives, each with one type or none. */
function variantsOf(schema, parts) {
  if (typeof schema === "boolean") return schema ? [{}] : [];
  const { $ref, anyOf, oneOf, ...rest } = schema;
  const inner = $ref ? [parts[`schema ${$ref.split("/").pop()}`] ?? false] : (anyOf ?? oneOf);
  if (inner) return inner.flatMap((one) => variantsOf(one, parts)).map((one) => ({ ...one, ...rest }));
  return [schema.type].flat().map((type) => ({ ...schema, type }));
}

const includes = (wide, narrow) =>
  !wide.type || wide.type === narrow.type || (wide.type === "number" && narrow.type === "integer");
const valuesOf = (schema) => schema.enum ?? ("const" in schema ? [schema.const] : null);

/** An input must take all that it took. An answer must keep all that it had, and take on no other type. */
function comparer(then, now, isInput) {
  function compare(old, fresh, where, open = []) {
    if (old.$ref && open.includes(old.$ref)) return [];
    const [before, after] = [variantsOf(old, then), variantsOf(fresh, now)];
    if (after.length === 0 && before.length > 0) return [`${where}: removed`];
    const strange = isInput ? [] : after.filter((one) => !before.some((was) => includes(was, one)));
    const lost = before.flatMap((was) => {
      const tries = after
        .filter((one) => (isInput ? includes(one, was) : includes(was, one)))
        .map((one) => compareVariant(was, one, where, [...open, old.$ref]));
      return (
        tries.sort((a, b) => a.length - b.length)[0] ?? `${where}: is no longer ${was.type ?? "anything"}`
      );
    });
    return [...lost, ...strange.map(({ type }) => `${where}: can now be ${type ?? "anything"}`)];
  }

  function compareVariant(was, is, where, open) {
    const own = isInput ? narrowings(was, is) : weakenings(was, is);
    const gone = valuesOf(is) ? (valuesOf(was) ?? []).filter((value) => !valuesOf(is).includes(value)) : [];
    return [
      ...[...own, ...gone.map((value) => `lost the value ${value}`)].map((what) => `${where}: ${what}`),
      ...Object.entries(was.properties ?? {}).flatMap(([key, schema]) =>
        compare(schema, is.properties?.[key] ?? false, `${where}.${key}`, open),
      ),
      ...NESTED.filter((key) => (isInput ? key in is : was[key])).flatMap((key) =>
        compare(was[key] ?? true, is[key] ?? true, `${where} (${key})`, open),
      ),
    ];
  }
  return compare;
}

function narrowings(was, is) {
  const differs = (key) => !isDeepStrictEqual(was[key], is[key]);
  return [
    ...(is.required ?? []).filter((key) => !was.required?.includes(key)).map((key) => `now needs ${key}`),
    ...[
      ...LOWER_BOUNDS.filter((key) => is[key] > (was[key] ?? -Infinity)),
      ...UPPER_BOUNDS.filter((key) => is[key] < (was[key] ?? Infinity)),
      ...(valuesOf(is) && !valuesOf(was) ? ["enum"] : []),
      // Such as a pattern, of which nobody can say in general that it is wider.
      ...Object.keys(is).filter((key) => !UNDERSTOOD.includes(key) && differs(key)),
    ].map((key) => `narrowed by ${key}`),
    ...("default" in was && differs("default") ? ["has another default"] : []),
  ];
}

function weakenings(was, is) {
  return [
    ...(was.required ?? [])
      .filter((key) => is.properties?.[key] && !is.required?.includes(key))
      .map((key) => `may now lack ${key}`),
    ...(was.format && was.format !== is.format ? [`is no longer a ${was.format}`] : []),
  ];
}
