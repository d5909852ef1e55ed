import { expect, test } from "vitest";
import { fieldForEditing, fieldsOfSchema, namesAllInOnePlace, plainlyMisfits } from "./tool-form";
import { readControls } from "./values";

const $defs = { Colour: { enum: ["red", "blue"], title: "Colour" }, Loop: { $ref: "#/$defs/Loop" } };
const fieldOf = (property) => fieldsOfSchema({ properties: { a: property }, required: ["a"], $defs })[0];
const choices = (...values) => values.map((value) => ({ value, label: String(value) }));

test.each([
  [
    { $ref: "#/$defs/Colour", description: "Own" },
    { label: "Colour", description: "Own", choices: choices("red", "blue") },
  ],
  [
    { anyOf: [{ type: "integer", maximum: 3 }, { type: "null" }] },
    { type: "integer", max: 3, required: true },
  ],
  [{ type: ["string", "null"] }, { type: "text" }],
  [{ oneOf: [{ const: 1 }, { const: 2 }] }, { choices: choices(1, 2) }],
  [{ enum: ["delete"], enumNames: ["Keep"] }, { choices: choices("delete") }],
  [{ $ref: "#/$defs/Loop" }, { type: "json" }],
  [true, { type: "json", label: "a" }],
])("%j is the field %j", (property, field) => {
  expect(fieldOf(property)).toMatchObject(field);
});

test("a field for editing is labelled with the real name, and the title is the server's word", () => {
  expect(fieldForEditing(fieldOf({ type: "string", title: "Harmless" }), "x")).toMatchObject({
    label: "a",
    description: "The server says: Harmless",
  });
});

test.each([null, "", 5])("the value %j, left alone, does not stand in the way of an edit", (a) => {
  const form = { fields: [fieldForEditing(fieldOf({ type: ["string", "null"] }), a)] };
  expect(readControls(form, { a }, [])).toEqual({ values: { a }, problems: new Map() });
});

test("references cannot multiply a list of choices", () => {
  const Long = { enum: Array.from({ length: 20_000 }, (_, at) => `v${at}`) };
  const properties = Object.fromEntries(
    Array.from({ length: 1000 }, (_, at) => [`p${at}`, { $ref: "#/Long" }]),
  );
  expect(fieldsOfSchema({ Long, properties }).filter(({ choices }) => choices)).toHaveLength(1);
});

test("a schema that combines others may name more arguments than it has fields for", () => {
  const [a, b] = [{ properties: { a: true } }, { properties: { b: true } }];
  expect([a, { ...a, allOf: [b] }, { oneOf: [a, b] }].map(namesAllInOnePlace)).toEqual([true, false, false]);
});

test("a default is noted and never filled in, and a value of the wrong type or choice is noticed", () => {
  const properties = {
    wipe: { type: "boolean", default: true },
    env: { enum: ["prod"] },
    name: { type: "string" },
    any: {},
  };
  const [wipe, env, name, any] = fieldsOfSchema({ properties });
  expect([wipe.ifLeftOut, wipe.default]).toEqual(["true", undefined]);
  expect(fieldForEditing(wipe, undefined).description).toBe("The server says: If left out: true");
  const misfits = (...pairs) => pairs.map(([field, value]) => plainlyMisfits(field, value));
  expect(misfits([env, "moon"], [name, 5], [wipe, "true"])).toEqual([true, true, true]);
  expect(misfits([env, "prod"], [name, "api"], [name, null], [any, 5])).toEqual([false, false, false, false]);
});
