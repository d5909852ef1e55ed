import { expect, test } from "vitest";
import { readTable } from "./read-table";

const ROWS = [
  ["name", "price"],
  ["Müller", "1,50"],
  ["two\nlines", "007"],
];

test.each([
  ["commas", 'name,price\nMüller,"1,50"\n"two\nlines",007'],
  ["a byte order mark, semicolons and CRLF", '\uFEFFname;price\r\nMüller;1,50\r\n"two\r\nlines";007\r\n'],
  ["tabs", 'name\tprice\nMüller\t1,50\n"two\nlines"\t007\n'],
  ["mixed line ends and empty rows", 'name,price\r\n\r\nMüller,"1,50"\n,\n"two\nlines",007\r\n'],
])("a table with %s keeps every cell as it was written", (_, text) => {
  expect(readTable(text)).toEqual(ROWS);
});

test.each([
  ["Meier, Hans;1,50", ["Meier, Hans", "1,50"]],
  ["Meier, Hans;1,50\nRoth, Eva;2,50\n", ["Roth, Eva", "2,50"]],
  ["Name, Vorname;Betrag\nMeier, Hans;1,50\n", ["Meier, Hans", "1,50"]],
  ["Prices, March\nname;price\nMeier, Hans;1,50\n", ["Meier, Hans", "1,50"]],
  ["Meier, Hans\t1,50\nRoth, Eva\t2,50\n", ["Roth, Eva", "2,50"]],
  ["id,tags\n1,a;b;c\n2,d;e;f\n", ["2", "d;e;f"]],
  ['1,"a;b"\n2,"c;d"\n', ["2", "c;d"]],
  ["sep=,\r\na;b,c\r\n", ["a;b", "c"]],
])("%j is split at its separator, and not inside its cells", (text, last) => {
  expect(readTable(text).at(-1)).toEqual(last);
});

test("a title above the header does not hide the separator", () => {
  expect(readTable("Prices\nname;price;unit\nA;1,50;kg\nB;2,50;kg\n").at(-1)).toEqual(["B", "2,50", "kg"]);
});

test.each(['a,b\n"never closed,1\n2,3\n', "Betrag\n1,50\n2,50\n", "", "a,".repeat(201)])(
  "%j is no table",
  (text) => {
    expect(readTable(text)).toBeNull();
  },
);
