import { expect, test } from "vitest";
import { requireFitsSchema } from "./check-schema";

function refusalOf(schema, args) {
  try {
    requireFitsSchema(schema, args);
    return null;
  } catch ({ code, fields }) {
    return fields ? Object.fromEntries(fields.map(({ path, message }) => [path, message])) : code;
  }
}
const of = (properties, more) => ({ type: "object", properties, ...more });
const DRAFT_7 = { $schema: "http://json-schema.org/draft-07/schema#" };

test.each([
  [of({ a: { maximum: 5 } }), { a: 6 }, "args.a", ": 6 is greater than 5."],
  [of({ a: { type: "string" } }), { a: 6 }, "args.a", ': its type is "number", and must be "string".'],
  [of({ a: { pattern: "^x" } }), { a: "y" }, "args.a", ": it does not match the pattern."],
  [of({}, { required: ["a b"] }), {}, "args.a b", ": it is required."],
  [of({}, { additionalProperties: false }), { "a/b é+%": 1 }, "args.a/b é+%", ": the tool does not take it."],
  [of({ a: { maximum: 5 } }, { additionalProperties: false }), { a: 6 }, "args.a", ": 6 is greater than 5."],
  [of({ a: of({}, { required: ["b"] }) }), { a: {} }, "args.a", " at b: it is required."],
  [of({ a: { prefixItems: [{ minimum: 1 }] } }), { a: [0] }, "args.a", " at 0: 0 is less than 1."],
  [of({ a: { items: [{ minimum: 1 }] } }, DRAFT_7), { a: [0] }, "args.a", " at 0: 0 is less than 1."],
  [
    of({ a: { $ref: "#/$defs/A" } }, { $defs: { A: { enum: [1] } } }),
    { a: 2 },
    "args.a",
    ": it does not match any of [1].",
  ],
  [{ minProperties: 1 }, {}, "", ": it does not have at least 1 properties."],
])("%j refuses %j at %s", (schema, args, path, why) => {
  expect(refusalOf(schema, args)).toEqual({ [path]: `This does not fit the tool's schema${why}` });
});

test.each(["unheard of", { toString: 1 }])(
  "arguments that fit are taken, also those that the schema does not name, under the draft %j",
  ($schema) => {
    expect(refusalOf(of({ a: { type: "integer" } }, { $schema }), { a: 1, b: 2 })).toBeNull();
  },
);

test.each([
  ["a pattern that backtracks", of({ a: { pattern: "^(a+)+$" } })],
  ["a pattern that is none", of({ a: { pattern: "(" } })],
  ["a reference to itself", { $ref: "#" }],
  ["a reference to another document", of({ a: { $ref: "other.json" } })],
])("%s refuses the edit as one that cannot be checked", (_, schema) => {
  expect(refusalOf(schema, { a: `${"a".repeat(60)}!` })).toBe("action_invalid");
});
