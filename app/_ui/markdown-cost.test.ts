import { expect, test } from "vitest";
import { isTooCostly } from "./markdown-cost";

const table = (row) => `${"|a".repeat(300)}\n${"|-".repeat(300)}\n${`${row}\n`.repeat(600)}`;

test("a table is too costly only when most of its cells were never written", () => {
  expect([table("a"), table("|".repeat(300)), ""].map(isTooCostly)).toEqual([true, false, false]);
});
