import { expect, test } from "vitest";
import { readExactJson } from "./read-text";

const read = (content) => readExactJson([Buffer.from(content)], 1000);

test.each([
  "9007199254740993",
  "0.12345678901234567891",
  "12345678901234567891.5",
  '{"a":[-12345678901234567890]}',
  '["\\\\",9007199254740993,"x"]',
])("%s would be rounded, and is refused", (json) =>
  expect(read(json)).rejects.toMatchObject({
    code: "invalid_request",
    message: expect.stringContaining("as a string"),
  }),
);

test.each([
  "9007199254740991",
  "1700000000000000000",
  "0.30000000000000004",
  "0.10000000000000001",
  '{"9007199254740993":"a \\" 9007199254740993"}',
])("%s is read", async (json) => expect(await read(json)).toEqual(JSON.parse(json)));

test("Latin-1 is refused, and a byte order mark is not", async () => {
  await expect(read(Buffer.from('"café"', "latin1"))).rejects.toThrow("not valid UTF-8");
  expect(await read('\uFEFF"café"')).toBe("café");
});
