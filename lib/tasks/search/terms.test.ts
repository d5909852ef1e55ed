import fc from "fast-check";
import { expect, test } from "vitest";
import { termsOf } from "./terms";

const terms = (text) => [...termsOf(text)];

test.each([
  ["Café CRÈME", "cafe creme"],
  ["Cafe\u0301", "café"],
  ["Straße ŁÓDŹ Ærø", "strasse lodz aero"],
  ["İstanbul ısı", "istanbul isi"],
  ["ΟΔΌΣ", "οδοσ"],
  ["ＡＢＣ１２３", "abc123"],
  ["ｶﾞｲﾄﾞ", "ガイド"],
  ["re\u00ADfund\u200B", "refund"],
  ["a&b|!c:*'\\", "a b c"],
])("%s has the terms of %s", (one, other) => {
  expect(terms(one)).toEqual(terms(other));
  expect(terms(one)).not.toEqual([]);
});

test("keeps apart the letters that a mark makes different in Japanese", () => {
  expect(terms("かき")).not.toEqual(terms("がぎ"));
});

test("begins a term at each place of text without spaces", () => {
  expect(terms("API返金申請。")).toEqual(["api", "返金申", "金申請", "申請", "請"]);
});

test("reads an unbroken run of millions of letters", () => {
  expect(new Set(terms(`Here’s ${"ab12".repeat(1e6)}`))).toEqual(new Set(["here", "s", "ab12".repeat(10)]));
});

test("no text gives a term that a query would have to escape", () => {
  const plain = (text) =>
    terms(text).every((term) => term !== "" && !/['\\\s\0]/.test(term) && term.isWellFormed());
  fc.assert(fc.property(fc.string({ unit: "binary" }), plain), { seed: 5, numRuns: 2000 });
});
