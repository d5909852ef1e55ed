import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { toCsv } from "./csv";

const event = (actor) => ({
  position: 1,
  createdAt: "2026-03-01T09:30:00.000Z",
  action: "member.signed_in",
  actorType: "user",
  details: {},
  names: { actor },
});

test("a file starts with a byte-order mark and its header, also when it has no events", async () => {
  expect((await toCsv([]).next()).value).toMatch(/^\uFEFFposition,time,action,actor,summary,.*,hash\r\n$/);
});

test.each([
  ["Zoë 経理", "Zoë 経理"],
  ["Marcus", "Marcus"],
  ['Ann "A", Jr', '"Ann ""A"", Jr"'],
  ["two\nlines", '"two\nlines"'],
  ["=1+1", "'=1+1"],
  ["+49 30 1234", "'+49 30 1234"],
  ["-2", "'-2"],
  ["@SUM(A1)", "'@SUM(A1)"],
  ["\t=1+1", "'\t'=1+1"],
  ["007", "'007"],
  ["1E5", "'1E5"],
  ["TRUE", "'TRUE"],
  ["March 1", "'March 1"],
  ["Ann;=1+1", "Ann;'=1+1"],
])("the name %j stays text in a spreadsheet", async (name, cell) => {
  expect(await text(toCsv([[event(name)]]))).toContain(`,member.signed_in,${cell},signed in,`);
});
