import { expect, test } from "vitest";
import { definitionDiff } from "./definition-diff";

const tool = (description, size = 20, prefix = "p") => ({
  name: "lookup",
  description,
  inputSchema: Object.fromEntries(Array.from({ length: size }, (_, at) => [prefix + at, at])),
});
const changed = (before, after) =>
  definitionDiff(before, after).filter(({ kind }) => kind === "added" || kind === "removed");

test("only what differs is marked, whatever the order of the keys", () => {
  const reordered = Object.fromEntries(Object.entries({ ...tool("Reads "), title: null }).reverse());
  expect(changed(tool("Reads"), reordered)).toEqual([
    { kind: "removed", text: '  "description": "Reads",' },
    { kind: "added", text: '  "description": "Reads ",' },
  ]);
});

test.each([null, tool("Reads", 2000, "q")])(
  "a new or wholly rewritten definition is shown whole",
  (before) => {
    const after = tool("Reads", 2000);
    expect(JSON.parse(changed(before, after).at(-1).text)).toEqual(after);
  },
);

test("deep nesting cannot multiply the size of what is shown", () => {
  const nested = Array.from({ length: 55 }).reduce((inner) => [inner], Array(1000).fill(0));
  const deep = { name: "lookup", inputSchema: { nested } };
  const [{ text }] = changed(null, deep);
  expect(JSON.parse(text)).toEqual(deep);
  expect(text.length).toBeLessThan(10 * JSON.stringify(deep).length);
});
