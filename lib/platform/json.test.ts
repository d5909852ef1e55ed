import fc from "fast-check";
import { expect, test } from "vitest";
import { hasRoundedNumber, parseExactJson } from "./json";

test.each(["9007199254740993", "9007199254740993.0", "0.1234567890123456789", "1e999", "-1e-400"])(
  "JSON with the number %s is refused, and with it as a string is not",
  (number) => {
    expect(() => parseExactJson(`{"amount": ${number}}`)).toThrow("would be rounded");
    expect(parseExactJson(`{"amount": "${number}"}`)).toEqual({ amount: number });
  },
);

test("a number that any program wrote from a double is taken", () => {
  const written = fc.property(fc.double({ min: -1e15, max: 1e15, noNaN: true }), (value) => {
    expect(hasRoundedNumber(`[${value}, ${value.toPrecision(17)}, ${value.toExponential()}]`)).toBe(false);
  });
  fc.assert(written, { seed: 17, numRuns: 500 });
});
