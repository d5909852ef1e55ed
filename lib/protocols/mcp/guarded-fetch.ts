import type { FetchLike } from "@modelcontextprotocol/client";
import { protectIntegers } from "@/lib/platform/exact-integers";
import { LIMITS } from "@/lib/platform/limits";
import { tooLarge } from "@/lib/platform/read-text";
import { currentTrace } from "@/lib/platform/trace";
import { type Access, callAgent } from "@/lib/protocols/http/call-agent";

export interface FetchOptions {
  /** For a request that must not be repeated, which a reused connection that dies would leave in doubt. */
  freshConnection?: boolean;
  /** For an answer that Taskbay reads itself, and that needs numbers to be numbers. */
  roundsIntegers?: boolean;
}

/** The `fetch` that the SDK is given. It passes the egress guard, sends the credential, and masks it in the answer. */
export function guardedFetch(access: Access, { freshConnection, roundsIntegers }: FetchOptions): FetchLike {
  return async (url, { method, headers: given, body: sent, signal } = {}) => {
    const trace = currentTrace();
    const { status, headers, body, redact } = await callAgent(
      {
        url: String(url),
        method: method === "POST" || method === "DELETE" ? method : "GET",
        headers: {
          ...Object.fromEntries(new Headers(given)),
          ...(trace && { traceparent: trace.traceparent }),
        },
        body: typeof sent === "string" ? sent : undefined,
        signal: signal ?? new AbortController().signal,
        freshConnection,
      },
      access,
    );
    // Closing the transport aborts a body that nobody reads.
    body.on("error", () => null);
    const clean = (text: string): string => redact.content(roundsIntegers ? text : protectIntegers(text));
    const kept = ["content-type", "mcp-session-id"].flatMap((name): [string, string][] =>
      headers?.[name] ? [[name, String(headers[name])]] : [],
    );
    const isStream = String(headers?.["content-type"]).includes("text/event-stream");
    const content = [204, 205, 304].includes(status) ? null : streamOf(piecesOf(body, isStream), clean);
    return new Response(content, { status, headers: kept });
  };
}

/** Whole lines of a stream, or else the whole body, so that no secret or number is cut in two. */
async function* piecesOf(body: AsyncIterable<Buffer>, isStream: boolean): AsyncGenerator<string> {
  let pending: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    const end = isStream ? chunk.lastIndexOf("\n") + 1 : 0;
    if (end > 0) {
      yield Buffer.concat([...pending, chunk.subarray(0, end)]).toString();
      [pending, size] = [[], 0];
    }
    pending.push(chunk.subarray(end));
    size += chunk.length - end;
    if (size > LIMITS.answerBytes) throw tooLarge(LIMITS.answerBytes);
  }
  yield Buffer.concat(pending).toString();
}

function streamOf(
  pieces: AsyncGenerator<string>,
  clean: (text: string) => string,
): ReadableStream<Uint8Array> {
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await pieces.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value.split("\n").map(clean).join("\n")));
    },
  });
}
