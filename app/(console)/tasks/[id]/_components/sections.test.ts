import { expect, test } from "vitest";
import { piecesOf, SECTION_LENGTH } from "./pieces";
import { contentSectionsOf } from "./sections";

const sections = (...contents) =>
  contentSectionsOf({ type: "artifact", name: null, contents }).map((section) =>
    section.map(({ block }) => block),
  );
const lines = (count) => Array.from({ length: count }, (_, at) => `Line ${at} of the log.\n`).join("");
const texts = (text) =>
  sections({ type: "text", text }).map((blocks) => blocks.map((block) => block.text).join(""));

test("a text of 20,000 lines is cut between lines, with nothing lost and no section too long or nearly empty", () => {
  const cut = texts(lines(20_000));
  expect(cut.join("")).toBe(lines(20_000));
  for (const text of cut) {
    expect(text.endsWith("log.\n")).toBe(true);
    expect(text.length).toBeGreaterThan(SECTION_LENGTH / 2);
    expect(text.length).toBeLessThanOrEqual(2 * SECTION_LENGTH);
  }
});

test("earlier sections stand still while the text grows", () => {
  const before = texts(lines(9000)).slice(0, -1);
  expect(before.length).toBeGreaterThan(1);
  expect(texts(lines(20_000)).slice(0, before.length)).toEqual(before);
});

test("a report that Markdown can render stays in one piece", () => {
  expect(texts(lines(2000))).toEqual([lines(2000)]);
});

test("a text with no gaps is not cut inside a character", () => {
  const pieces = piecesOf(`a${"😀".repeat(60_000)}`, "plain");
  expect(pieces.map((piece) => piece.isWellFormed())).toEqual([true, true, true, true]);
});

test("a block of code that is cut stays code, and what follows it does not become code", () => {
  const pieces = piecesOf(`~~~~js\n~~~\n${lines(1500)}~~~~\n${lines(3500)}`, "markdown");
  expect(pieces.map((piece) => piece.startsWith("~~~~"))).toEqual([true, true, false, false]);
});

test("20,000 data parts come at most 200 at a time", () => {
  const cut = sections(...Array.from({ length: 20_000 }, (_, n) => ({ type: "data", data: { n } })));
  expect(cut.flat()).toHaveLength(20_000);
  expect(Math.max(...cut.map(({ length }) => length))).toBe(200);
});

test("data too large for a tree can all be read as text", () => {
  const data = lines(20_000).split("\n");
  const blocks = sections({ type: "data", data }).flat();
  expect(new Set(blocks.map(({ format }) => format))).toEqual(new Set(["code"]));
  expect(JSON.parse(blocks.map(({ text }) => text).join(""))).toEqual(data);
});

test("what a person typed is not interpreted", () => {
  const item = { type: "message", fromAgent: false, contents: [{ type: "text", text: '{"a":1}' }] };
  expect(contentSectionsOf(item)[0][0].block.format).toBe("plain");
});
