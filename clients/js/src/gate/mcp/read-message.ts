import { isUtf8 } from "node:buffer";
import { isPlainObject } from "../../json.js";
import { parseExactly } from "./exact-json.js";
import { INVALID_REQUEST, isRequestId, type JsonObject, PARSE_ERROR, ProtocolError } from "./protocol.js";

/** Twice the arguments that Taskbay takes, and below the 10 MiB at which the SDK's servers hang up. */
export const CLIENT_LINE_BYTES = 8 * 1024 * 1024;

const REQUEST_KEYS = ["jsonrpc", "id", "method", "params"];
const RESPONSE_KEYS = ["jsonrpc", "id", "result", "error"];

/** Some servers match keys in any letter case, and would read "Method" in a message that seems to have no method. */
export function requireOnlyKeys(object: JsonObject, known: string[], code: number): void {
  const unknown = Object.keys(object).find((key) => !known.includes(key));
  if (unknown !== undefined)
    throw new ProtocolError(code, `The key ${JSON.stringify(unknown)} is not one of ${known.join(", ")}.`);
}

function parse(line: Buffer | null): unknown {
  if (!line)
    throw new ProtocolError(
      INVALID_REQUEST,
      `The message is larger than ${CLIENT_LINE_BYTES / 2 ** 20} MiB.`,
    );
  if (!isUtf8(line)) throw new ProtocolError(PARSE_ERROR, "The message is not valid UTF-8.");
  return parseExactly(line.toString());
}

/** Reads a line from the client. It throws for any that a server could read as a call without the gate doing so. */
export function readMessage(line: Buffer | null): JsonObject {
  const message = parse(line);
  if (!isPlainObject(message))
    throw new ProtocolError(INVALID_REQUEST, "Send one JSON object on each line. Batches are not supported.");
  const { id, method } = message;
  requireOnlyKeys(message, method === undefined ? RESPONSE_KEYS : REQUEST_KEYS, INVALID_REQUEST);
  if (method === undefined) return message;

  if (typeof method !== "string" || !/^[!-~]+$/.test(method))
    throw new ProtocolError(INVALID_REQUEST, "The method must be ASCII text with no spaces.");
  if (method.toLowerCase().replace(/[^a-z]/g, "") !== "toolscall") return message;
  if (method !== "tools/call") throw new ProtocolError(INVALID_REQUEST, 'Spell the method "tools/call".');
  if (!isRequestId(id)) throw new ProtocolError(INVALID_REQUEST, "A tool call needs an id.");
  return message;
}
