import { expect, test } from "vitest";
import { readableOutput } from "./relayed-output";

const text = { type: "text", text: "Done" };

test.each([
  [
    { result: { content: [text] }, edit: "Edited" },
    { Content: "Done", "Note to the client": "Edited" },
  ],
  [
    {
      result: {
        content: [text, { type: "image", mimeType: "image/png", data: "aGk=" }],
        structuredContent: { a: 1 },
      },
    },
    {
      "Content 1": "Done",
      "Content 2": "(image/png, 2 bytes, in the export)",
      "Structured content": { a: 1 },
    },
  ],
  [
    { result: { content: [{ mimeType: { toString: 1 }, data: "aGk=" }] } },
    { Content: { mimeType: { toString: 1 }, data: "aGk=" } },
  ],
  [{ error: { code: -32602, message: "No" } }, { Error: "No", Code: -32602 }],
  [{ result: { other: 1 } }, { result: { other: 1 } }],
])("%j reads as %j", (output, values) => {
  expect(readableOutput(output)).toEqual(values);
});
