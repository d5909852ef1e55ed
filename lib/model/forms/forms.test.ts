import fc from "fast-check";
import { expect, test } from "vitest";
import { formWithFieldsFor, readForm } from "./form";
import { readNumber } from "./typed-number";
import { defaultsOf, readControls, requireValues, textOf } from "./values";

const FORM = readForm({
  order: ["seats", "absent"],
  schema: {
    required: ["team", "seats"],
    properties: {
      team: { type: "string", title: "Team", maxLength: 5, pattern: "^(a+)+$" },
      seats: { type: "integer", minimum: 1, default: 2 },
      plan: { enum: [1, "pro"], enumNames: ["Basic", "Pro"] },
      urgent: { type: "boolean" },
      notes: { type: "string", format: "multiline" },
      extras: { type: "array" },
    },
  },
});

test("a form has its fields in the order asked for, and no pattern", () => {
  expect(FORM.fields.map(({ name, type }) => `${name} ${type}`)).toEqual([
    "seats integer",
    "team text",
    "plan choice",
    "urgent boolean",
    "notes multiline",
    "extras json",
  ]);
  expect(JSON.stringify(FORM)).not.toContain("a+");
  expect([null, "form", {}, { schema: { properties: {} } }].map(readForm)).toEqual(Array(4).fill(null));
});

test("what is typed becomes values of the fields' types", () => {
  const { values, problems } = readControls(FORM, defaultsOf(FORM), [
    " 3 ",
    " Ops ",
    "1",
    "true",
    "a\r\nb\n",
    "[1]",
  ]);
  expect(values).toEqual({ seats: 3, team: "Ops", plan: 1, urgent: true, notes: "a\nb", extras: [1] });
  expect(problems.size).toBe(0);
});

test("each field that is wrong says why", () => {
  expect(Object.fromEntries(readControls(FORM, {}, ["1.5", " ", '"free"', "", "", "[1"]).problems)).toEqual({
    seats: "must be a whole number",
    team: "is required",
    plan: "must be one of its choices",
    extras: "must be JSON, with text in double quotes",
  });
});

test.each([
  [{ seats: "2", team: "Ops" }, "seats must be a number."],
  [{ seats: 0, team: "Platform" }, "seats must be at least 1. Team must have at most 5 characters."],
  [{ seats: 2, team: "Ops", admin: true }, 'no field called "admin"'],
  [[], "must be a JSON object"],
])("%j is refused", (values, message) => expect(() => requireValues(FORM, values)).toThrow(message));

test.each([
  ...["4320.5", "4,320.50", "4.320,50", "4 320,5", "4\u202F320.5", "4'320.50", "+4320,5", "４３２０.５"].map(
    (text) => [text, 4320.5],
  ),
  ["1,234,567", 1_234_567],
  ["1.234.567", 1_234_567],
  ["0,125", 0.125],
  ["0.125", 0.125],
  ["1.2340", 1.234],
  ["1234.567", 1234.567],
  ["1 234,567", 1234.567],
  ["1'234,567", 1234.567],
  [" ,5 ", 0.5],
  ["0.30000000000000004", 0.1 + 0.2],
  ["\u22122", -2],
])("%s is the number %d", (text, value) => expect(readNumber(text)).toEqual({ value }));

test.each([
  ["1.250", "could mean 1250 or 1.25:"],
  ["1,250", "could mean 1250 or 1.25:"],
  ["-1.234", "could mean -1234 or -1.2340:"],
  ["12.000", "could mean 12000 or 12:"],
  ...["0.1234567890123456789", "100.000000000000001", "1e-400"].map((text) => [text, "too many digits"]),
  ["9007199254740993", "too large"],
  ...["$1,200.50", "12 €"].map((text) => [text, "with no currency sign"]),
  ...["", "$5", "0x10", "1,2,3", "Infinity", "1 2", "10²", "1.234 567", "-"].map((text) => [
    text,
    "must be a number",
  ]),
])("%j is no number", (text, problem) => expect(readNumber(text).problem).toContain(problem));

test("both spellings that an ambiguous number is offered are taken, each with its own meaning", () => {
  const offered = fc.property(
    fc.integer({ min: 1000, max: 999_999 }),
    fc.constantFrom(".", ","),
    (size, mark) => {
      const { problem } = readNumber(String(size).replace(/\d{3}$/, `${mark}$&`));
      const spellings = /mean (\S+) or (\S+):/.exec(problem).slice(1);
      expect(spellings.map(readNumber)).toEqual([{ value: size }, { value: size / 1000 }]);
    },
  );
  fc.assert(offered, { seed: 17, numRuns: 300 });
});

test.each([
  ['[0.1234567890123456789, "x"]', "holds a number too long to keep exactly"],
  ["[1e999]", "holds a number too long to keep exactly"],
  ['[1.50, 1e3, "0.1234567890123456789"]', undefined],
])("a number in the JSON %s is not rounded", (json, problem) =>
  expect(readControls(FORM, {}, ["1", "Ops", "", "", "", json]).problems.get("extras")).toBe(problem),
);

test("a value that is left alone in an edit stays exactly what it was", () => {
  const text = fc.string({ unit: fc.constantFrom(" ", "\r", "\n", "a", "\u200B") });
  const objects = fc.dictionary(
    fc.oneof(fc.string(), fc.constant("__proto__")),
    fc.oneof(fc.jsonValue(), text),
  );
  const untouched = fc.property(objects, (values) => {
    const form = formWithFieldsFor(values);
    // As a browser posts them.
    const typed = form.fields.map((one) => textOf(one, values[one.name]).replaceAll("\n", "\r\n"));
    expect(JSON.stringify(readControls(form, values, typed).values)).toBe(JSON.stringify(values));
  });
  fc.assert(untouched, { seed: 4, numRuns: 300 });
});
