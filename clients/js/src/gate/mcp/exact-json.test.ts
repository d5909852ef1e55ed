import { expect, test } from "vitest";
import { parseExactly, parseKeepingNumbers, writeKeepingNumbers } from "./exact-json.js";

test.each([
  "[0, -0, 0.0, 1.50, -12, 1E3, 2.5e-7, 1e300, 9007199254740991, 0.10000000000000001]",
  '{"a": {"a": 1}, "b": [{"a": true}, {"a": false}], "__proto__": null}',
  '{"a:{[": "\\\\", "\\":": "9007199254740993: \\"1e999\\""}',
])("%s is read as it is", (json) => {
  expect(parseExactly(json)).toEqual(JSON.parse(json));
});

test.each([
  "9007199254740993",
  "-9007199254740993",
  "9007199254740993.0",
  "1000000000000000000000",
  "0.1234567890123456789",
  "1e999",
  "1e-999",
])("%s is refused from a client, and kept from a server", (number) => {
  const json = `{"a":"\\\\","b":[${number}]}`;
  expect(() => parseExactly(json)).toThrow("rounded");
  expect(writeKeepingNumbers(parseKeepingNumbers(json))).toBe(json);
});
