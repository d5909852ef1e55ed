import { excerpt, isObject, type JsonObject } from "@/lib/platform/json";

/** Media is base64, which nobody can read. */
function contentOf(item: unknown): unknown {
  if (!isObject(item)) return item;
  const { type, text, data, mimeType } = item;
  if (type === "text" && typeof text === "string") return text;
  if (typeof data !== "string" || typeof mimeType !== "string") return item;
  return `(${excerpt(mimeType, 100)}, ${Buffer.byteLength(data, "base64").toLocaleString("en")} bytes, in the export)`;
}

/** What the gateway stored of a server's answer, as labelled values. Anything of another shape stays as it is. */
export function readableOutput(output: unknown): unknown {
  if (!isObject(output)) return output;
  const { result, error, edit } = output;
  const labelled = (values: JsonObject): JsonObject =>
    Object.fromEntries(
      Object.entries({ ...values, "Note to the client": edit }).filter(([, value]) => value !== undefined),
    );
  if (isObject(error)) return labelled({ Error: error.message, Code: error.code, Details: error.data });
  if (!isObject(result) || !Array.isArray(result.content)) return output;
  const { content, structuredContent } = result;
  const parts = content.map((item, at) => [
    content.length > 1 ? `Content ${at + 1}` : "Content",
    contentOf(item),
  ]);
  return labelled({ ...Object.fromEntries(parts), "Structured content": structuredContent });
}
