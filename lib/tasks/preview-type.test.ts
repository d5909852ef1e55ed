import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { PIXEL, silence } from "@/e2e/support/media";
import { OPAQUE, previewTypeOf } from "./preview-type";

const TEXT = "text/plain; charset=utf-8";

test.each([
  ["a PNG", PIXEL, "image/png"],
  ["a WAV", silence(), "audio/wav"],
  ["an MP4", "\0\0\0\x14ftypisom\0\0\0\0isom", "video/mp4"],
  ["a PDF of nothing but letters", "%PDF-1.4\n%%EOF\n", "application/pdf"],
  ["a page", "<!doctype html><script>alert(1)</script>", TEXT],
  ["an SVG", '<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"/>', TEXT],
  ["a table that begins like a bitmap", "BMW,2020\n", TEXT],
  ["an empty file", "", TEXT],
  ["XML in UTF-16", Buffer.from('\uFEFF<?xml version="1.0"?><a/>', "utf16le"), OPAQUE],
  ["an archive", gzipSync("text"), OPAQUE],
])("%s is served as what is safe for it", async (_, content, type) => {
  expect(await previewTypeOf(Buffer.from(content))).toBe(type);
});
