import { EventSourceParserStream } from "eventsource-parser/stream";
import { expect, onTestFinished } from "vitest";

/** Listens like an open tab until the test ends. The array has the first token, and grows. */
export async function listenForTokens(server, query = "") {
  const tab = new AbortController();
  onTestFinished(() => tab.abort());
  const response = await server.fetch(`/api/freshness${query}`, { signal: tab.signal });
  expect(response.headers.get("content-type")).toBe("text/event-stream");
  const tokens = [];
  response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .pipeTo(
      new WritableStream({ write: ({ event, data }) => void (event === "freshness" && tokens.push(data)) }),
    )
    .catch(() => null);
  await expect.poll(() => tokens.length).toBeGreaterThan(0);
  return tokens;
}
