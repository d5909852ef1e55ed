import fc from "fast-check";
import { expect, test } from "vitest";
import { shareOf } from "./share-of-parts";

const part = fc.oneof(
  fc.record({ text: fc.string({ unit: fc.constantFrom("a", "é", "😀"), minLength: 1 }) }),
  fc.record({ data: fc.integer() }),
);
const flat = (parts) => parts.flatMap(({ text, data }) => (text ? [...text] : data));

test("the shares hold everything once and in order, and no character is cut in two", () => {
  fc.assert(
    fc.property(fc.array(part), fc.integer({ min: 1, max: 9 }), (parts, count) => {
      const shares = Array.from({ length: count }, (_, at) => shareOf(parts, { number: at + 1, count }));
      expect(flat(shares.flat())).toEqual(flat(parts));
    }),
    { seed: 1 },
  );
});

test("a text is cut evenly, and each share keeps its description", () => {
  expect(shareOf([{ text: "abcdef", filename: "f" }], { number: 2, count: 3 })).toEqual([
    { text: "cd", filename: "f" },
  ]);
});
