import { expect, test } from "vitest";
import { formatOf } from "./formats";

const SVG = '<?xml version="1.0"?>\n<!-- a chart -->\n<svg xmlns="http://www.w3.org/2000/svg"></svg>\n';

test.each([
  ["# Title", {}, "markdown"],
  ["# Title", { mediaType: "Text/Plain; charset=utf-8", filename: "Release 1.2" }, "plain"],
  ["2*3*4", { filename: "sums.txt" }, "plain"],
  ["# Title", { mediaType: "text/plain", filename: "notes.md" }, "markdown"],
  ["# Title", { mediaType: "application/json", filename: "REPORT.MD" }, "markdown"],
  ["[a link](https://example.com)", {}, "markdown"],
  ["# comment", { filename: "run.py" }, "code"],
  ["# comment", { mediaType: "text/x-python" }, "code"],
  ["<!DOCTYPE html><p>Hi", {}, "code"],
  ['\uFEFF{"a": 1}\r\n', { mediaType: "image/png", filename: "a.csv" }, "json"],
  ["Sorry, no data.", { mediaType: "application/json" }, "code"],
  ['{"a": ', { filename: "a.json" }, "code"],
  ['{"id": 12345678901234567891}', { filename: "a.json" }, "code"],
  ["[".repeat(99) + "]".repeat(99), { filename: "a.json" }, "code"],
  ["a,b", { mediaType: "application/vnd.ms-excel", filename: "a.csv" }, "csv"],
  ["a\tb", { mediaType: "text/tab-separated-values" }, "csv"],
  [SVG, { mediaType: "text/html" }, "svg"],
  ["<html><svg ></svg>", { mediaType: "image/svg+xml" }, "code"],
])("%j labelled %j shows as %s", (text, labels, format) => {
  expect(formatOf(text, labels, "markdown")).toBe(format);
});

test.each([
  ['{"a": 1, "b": {"\\u00fc:": "x\\":"}}', "json"],
  ['{"a": 1, "a": 2}', "code"],
  ['{"z": 1, "10": 2}', "code"],
])("the JSON %s is shown as %s, so that no key is lost or moved", (text, format) => {
  expect(formatOf(text, {}, "markdown")).toBe(format);
});
