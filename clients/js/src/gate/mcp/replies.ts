import { isDeepStrictEqual } from "node:util";
import { isPlainObject } from "../../json.js";
import { itemsOf } from "../field.js";
import { parseKeepingNumbers } from "./exact-json.js";
import type { ClientTraits } from "./known-clients.js";
import { type JsonObject, pickKeys, type Reply } from "./protocol.js";

const VALUE_CHARACTERS = 2000;

export const replyIn = (line: string): Reply =>
  pickKeys(parseKeepingNumbers(line), (key) => key === "result" || key === "error");

/** Adds a remark for the model to a tool's result or error. A reply that only leads to one stays as it is. */
export function withNote(reply: Reply, text: string, client: ClientTraits): Reply {
  const { result, error } = reply;
  if (isPlainObject(error)) return { error: { ...error, message: `${error.message}\n${text}` } };
  if (!isPlainObject(result) || result.task || (result.resultType ?? "complete") !== "complete") return reply;
  const noted = { ...result, content: [...itemsOf(result.content), { type: "text", text }] };
  const structured = result.structuredContent ?? null;
  if (structured === null || !client.showsOnlyStructuredContent) return { result: noted };
  const fields = isPlainObject(structured) ? structured : { result: structured };
  return {
    result: {
      ...noted,
      structuredContent: { ...fields, taskbayNotes: [...itemsOf(fields.taskbayNotes), text] },
    },
  };
}

/** A client that checked `structuredContent` against these would take a note in it for a failure of the tool. */
export function withoutOutputSchemas(reply: Reply): Reply {
  const { result } = reply;
  if (!isPlainObject(result)) return reply;
  const tools = itemsOf(result.tools).map((tool) =>
    isPlainObject(tool) ? { ...tool, outputSchema: undefined } : tool,
  );
  return { result: { ...result, tools } };
}

export function describeEdit(proposed: JsonObject, approved: JsonObject): string {
  const changes = Object.keys({ ...proposed, ...approved })
    .filter((name) => !isDeepStrictEqual(proposed[name], approved[name]))
    .map((name) => {
      if (!Object.hasOwn(approved, name)) return `${name} was removed`;
      const value = JSON.stringify(approved[name]);
      const cut = value.length > VALUE_CHARACTERS ? "…" : "";
      return `${name} was set to ${value.slice(0, VALUE_CHARACTERS).toWellFormed()}${cut}`;
    });
  return `A reviewer edited this call in Taskbay before it ran: ${changes.join("; ")}.`;
}
