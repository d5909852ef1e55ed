import { afterEach, describe, expect, test, vi } from "vitest";
import { at, call, format } from "@/e2e/support/a2ui";
import { fromDateInput, toDateInput } from "./dates";
import { Evaluator } from "./evaluate";
import { SurfaceError, SurfaceTooLarge } from "./limits";

const DATA = {
  name: "Ada",
  count: 1,
  rows: [{ price: 1234.5 }],
  loop: "${formatString(value: ${/loop})}",
  page: "x".repeat(100_000),
};
const textOf = (dynamic) => new Evaluator(DATA).text(dynamic, ["rows", "0"]);
const truthOf = (dynamic) => new Evaluator(DATA).truth(dynamic, []);

afterEach(() => vi.unstubAllEnvs());

describe("formatString", () => {
  test.each([
    ["${/name} pays ${price}", "Ada pays 1234.5"],
    ["[${/missing}${/name/length}${/constructor}${/rows/length}]", "[]"],
    ["${/rows}", '[{"price":1234.5}]'],
    ["\\${/name} costs $5 {or so}", "${/name} costs $5 {or so}"],
    ["${ 'it\\'s }' }${\"a\"}${-1.5}${true}${null}", "it's }a-1.5true"],
    ["${formatNumber(value: ${price}, decimals: 2)}", "1,234.50"],
    ["${formatNumber(value: price, decimals: 0, grouping: false)}", "1235"],
    ["${formatNumber(value: 1, decimals: -9)}|${formatNumber(value: /name)}", "1|"],
    ["${formatCurrency(value: price, currency: 'EUR')}", "€1,234.50"],
    ["${pluralize(value: /count, one: 'book', other: 'books')}", "book"],
    ["${pluralize(value: 0, one: 'book', other: 'books')}", "books"],
    ["${pluralize(value: 0, zero: 'none', other: 'books')}", "none"],
  ])("%s is %s", (template, expected) => expect(textOf(format(template))).toBe(expected));

  test.each([
    ["an open brace", "${/name"],
    ["an open quote", "${'never"],
    ["JavaScript", "${(() => 1)()}"],
    ["an inherited name for a function", "${constructor(value: 1)}"],
    ["a bad currency", "${formatCurrency(value: 1, currency: 'euros')}"],
    ["deep nesting", "${".repeat(50_000)],
    ["a template that calls itself", DATA.loop],
  ])("refuses %s", (_, template) => expect(() => textOf(format(template))).toThrow(SurfaceError));

  test("stops a short template that would make a long text", () => {
    expect(() => textOf(format("${/page}".repeat(10_000)))).toThrow(SurfaceTooLarge);
  });
});

describe("checks", () => {
  const regex = call("regex", { value: "a", pattern: "a" });

  test.each([
    ["required", { value: at("/name") }, true],
    ["required", { value: 0 }, true],
    ["required", { value: at("/missing") }, false],
    ["required", { value: "" }, false],
    ["required", { value: [] }, false],
    ["length", { value: at("/name"), min: 3, max: 3 }, true],
    ["length", { value: at("/name"), min: 4 }, false],
    ["numeric", { value: "7.5", min: 7, max: 8 }, true],
    ["numeric", { value: 9, max: 8 }, false],
    ["numeric", { value: " ", max: 8 }, false],
    ["email", { value: "ada@mail.example" }, true],
    ["email", { value: "ada@example." }, false],
    ["email", { value: "a@b.example@c" }, false],
    ["email", { value: "a da@mail.example" }, false],
    ["and", { values: [true, at("/count")] }, true],
    ["or", { values: [false, at("/missing")] }, false],
    ["not", { value: at("/missing") }, true],
  ])("%s(%j) is %s", (name, args, expected) => expect(truthOf(call(name, args))).toBe(expected));

  test.each([
    ["alone", regex, null],
    ["negated", call("not", { value: regex }), null],
    ["beside a truth in and", call("and", { values: [regex, true] }), null],
    ["beside a falsehood in and", call("and", { values: [regex, false] }), false],
    ["beside a truth in or", call("or", { values: [regex, true] }), true],
    ["negated within or", call("or", { values: [call("not", { value: regex }), false] }), null],
  ])("a regular expression %s decides nothing", (_, condition, expected) => {
    expect(truthOf(condition)).toBe(expected);
  });
});

describe("dates, for a reader in New York", () => {
  test.each([
    ["2027-01-05T17:04:09Z", "EEEE, MMMM d, yyyy 'at' h:mm:ss a", "Tuesday, January 5, 2027 at 12:04:09 PM"],
    ["2027-01-05", "E dd MMM yy, MM", "Tue 05 Jan 27, 01"],
    [0, "yyyy-M-d HH:mm", "1969-12-31 19:00"],
    ["soon", "yyyy", ""],
  ])("%s as %s", (value, pattern, expected) => {
    vi.stubEnv("TZ", "America/New_York");
    expect(textOf(call("formatDate", { value, format: pattern }))).toBe(expected);
  });

  test.each([
    ["datetime-local", "2027-01-05T17:04:00.000Z", "2027-01-05T12:04"],
    ["date", "2027-01-05", "2027-01-05"],
    ["time", "07:30", "07:30"],
    ["datetime-local", "", ""],
  ])("a %s field shows %j as %j, and gives it back", (kind, iso, shown) => {
    vi.stubEnv("TZ", "America/New_York");
    expect([toDateInput(iso, kind), fromDateInput(shown, kind)]).toEqual([shown, iso]);
  });
});
