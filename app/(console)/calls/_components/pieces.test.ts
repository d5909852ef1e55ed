import { expect, test } from "vitest";
import { PAGE, pagesOf, previewOf } from "./pieces";

const many = Object.fromEntries(Array.from({ length: 250 }, (_, at) => [`name${at}`, `value ${at}`]));

test("what fits a page is shown whole", () => {
  expect(previewOf({ path: "a.txt", count: 5, digits: "5", empty: "" })).toEqual({
    pieces: Object.entries({ path: "a.txt", count: "5", digits: '"5"', empty: '""' }).map(([name, text]) => ({
      name,
      text,
      before: 0,
      after: 0,
    })),
    valuesLeftOut: 0,
  });
});

test("a preview counts what it leaves out, and a long value hides no other", () => {
  const { pieces } = previewOf({ content: "x".repeat(1_000_000), path: "/etc/hosts" });
  expect(pieces.map(({ text, after }) => [text.length, after])).toEqual([
    [2000, 998_000],
    [10, 0],
  ]);
  expect(previewOf(many).valuesLeftOut).toBe(150);
});

test.each([
  ["long text with characters of two halves", { a: `x${"😀".repeat(50_000)}`, b: "end" }],
  ["many values", many],
])("the pages of %s hold all of it", (_, value) => {
  const read = {};
  for (const page of pagesOf(value)) {
    expect(page.length).toBeLessThanOrEqual(PAGE.values);
    expect(page.map(({ text }) => text).join("").length).toBeLessThanOrEqual(PAGE.characters + 1);
    for (const { name, text } of page) {
      expect(text.isWellFormed()).toBe(true);
      read[name] = (read[name] ?? "") + text;
    }
  }
  expect(read).toEqual(value);
});

test("a name longer than a page can be read too", () => {
  const value = { ["n".repeat(50_000)]: 1 };
  expect(
    JSON.parse(
      pagesOf(value)
        .map(([{ text }]) => text)
        .join(""),
    ),
  ).toEqual(value);
});
