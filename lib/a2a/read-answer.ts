import { createParser } from "eventsource-parser";
import { hasRoundedInteger, isTooDeep, storableJson } from "@/lib/platform/json";
import { LIMITS } from "@/lib/platform/limits";
import { readText, tooLarge } from "@/lib/platform/read-text";
import { failureIn } from "./failure";
import { field, parseOrSkip } from "./loose";
import type { Reached } from "./reach";

/** Spares most answers a second walk: to overflow, a number needs an exponent of three digits, or many digits. */
const MAY_OVERFLOW = /\d{16}|\d[eE]\+?\d{3,15}(?:[\s,}\]]|$)/;

export interface Answer {
  /** Exactly what arrived, but for any secret of ours in it. */
  text: string;
  /** Its result, out of any JSON-RPC envelope and safe to store. */
  result: unknown;
  /** Why `result` differs from what arrived, if it does. */
  altered: "numbers" | "characters" | "depth" | null;
}

/** The texts of a response, be it a stream or a single body. Those that arrive together are yielded together. */
export async function* arrivals({ status, contentType, body }: Reached): AsyncGenerator<string[], void> {
  if (status === 200 && contentType.toLowerCase().includes("text/event-stream")) yield* sseData(body);
  else yield [await readText(body, LIMITS.answerBytes)];
}

/** Reads one of those texts. Throws it, if it is an error. */
export function readAnswer({ status, retryAfterMs, redact }: Reached, arrived: string): Answer {
  const text = redact.content(arrived);
  const value = parseOrSkip(text);
  const failure = failureIn(status, value, redact);
  if (failure) throw Object.assign(failure, { retryAfterMs });
  return toAnswer(text, value);
}

/** `value` is what `text` parses to. */
export function toAnswer(text: string, value: unknown): Answer {
  const original = field(value, "result") ?? value;
  const storable = storableJson(original);
  const cut = storable === original ? null : isTooDeep(original) ? "depth" : "characters";
  const result = MAY_OVERFLOW.test(text) ? finite(storable) : storable;
  // Rounding is named first, because it is the one change that leaves no mark.
  return { text, result, altered: result !== storable || hasRoundedInteger(text) ? "numbers" : cut };
}

/**
 * 1e999 parses to Infinity and is stored as null, so a rebuild would read another event, and a reviewer see
 * another argument. It is rounded to the largest number instead. The very same value when there is none.
 */
function finite(value: unknown): unknown {
  let rounded = false;
  const text = JSON.stringify(value, (_, one: unknown) => {
    if (one !== Infinity && one !== -Infinity) return one;
    rounded = true;
    return Math.sign(one) * Number.MAX_VALUE;
  });
  return rounded ? JSON.parse(text) : value;
}

async function* sseData(body: AsyncIterable<Uint8Array>): AsyncGenerator<string[], void> {
  const ready: string[] = [];
  let overflowed = false;
  const parser = createParser({
    maxBufferSize: LIMITS.streamEventBytes,
    onEvent: ({ data }) => ready.push(data),
    onError: ({ type }) => (overflowed ||= type === "max-buffer-size-exceeded"),
  });
  const decoder = new TextDecoder();
  for await (const chunk of body) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    yield ready.splice(0);
    if (overflowed) throw tooLarge(LIMITS.streamEventBytes);
  }
  // Some agents end the stream without the blank line that completes their last event.
  parser.feed("\n\n");
  yield ready;
}
