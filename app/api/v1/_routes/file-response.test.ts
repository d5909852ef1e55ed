import { expect, test } from "vitest";
import { storedFile } from "./file-response";

const ALL = "0123456789";
const ask = (headers) => storedFile({ bytes: Buffer.from(ALL), filename: "a" }, "d", new Headers(headers));

test.each([
  [{}, 200, null, ALL],
  [{ range: "bytes=0-0" }, 206, "bytes 0-0/10", "0"],
  [{ range: "bytes=7-" }, 206, "bytes 7-9/10", "789"],
  [{ range: "bytes=8-99" }, 206, "bytes 8-9/10", "89"],
  [{ range: "bytes=-2" }, 206, "bytes 8-9/10", "89"],
  [{ range: "bytes=-99" }, 200, null, ALL],
  [{ range: "bytes=0-1,4-5" }, 200, null, ALL],
  [{ range: "bytes=x" }, 200, null, ALL],
  [{ range: "lines=0-1" }, 200, null, ALL],
  [{ range: "bytes=7-", "if-range": '"d"' }, 206, "bytes 7-9/10", "789"],
  [{ range: "bytes=7-", "if-range": '"other"' }, 200, null, ALL],
])("%j gets %i", async (headers, status, range, body) => {
  const answer = ask(headers);
  expect([answer.status, answer.headers.get("content-range"), await answer.text()]).toEqual([
    status,
    range,
    body,
  ]);
  expect(answer.headers.get("content-length")).toBe(String(body.length));
});

test("a range past the end is refused with the file's size", () => {
  const { status, headers } = ask({ range: "bytes=10-" });
  expect([status, headers.get("content-range")]).toEqual([416, "bytes */10"]);
});
