import type { Part } from "@/lib/model/parts";
import { isObject, type JsonObject } from "@/lib/platform/json";
import { field, objectField, textField } from "@/lib/platform/loose-json";
import type { ParsedEvent, WireEvent } from "@/lib/protocols/driver";

/** The half of read-event.ts that reads the content of a message or an artifact. */

/** What reading an event finds out on the side. */
export type Notes = Omit<ParsedEvent, "event"> & Pick<WireEvent, "encoding">;

export function metadataOf(owner: JsonObject): { metadata?: JsonObject } {
  const metadata = objectField(owner, "metadata");
  return metadata ? { metadata } : {};
}

/** 0.3 over HTTP+JSON calls a message's parts `content`. Some agents leave out the list, or send bare text. */
export function partsOf(owner: JsonObject): JsonObject[] {
  const listed = (name: string): JsonObject[] =>
    [field(owner, name)]
      .flat()
      .map((part) => (typeof part === "string" ? { text: part } : part))
      .filter(isObject);
  const parts = listed("parts");
  return parts.length > 0 ? parts : listed("content");
}

export function readParts(owner: JsonObject, notes: Notes): Part[] {
  return partsOf(owner).flatMap((source) => {
    const parts = readPart(source, notes);
    if (parts.length === 0 && Object.keys(source).length > 0)
      notes.warnings.push({
        code: "unknown_part",
        message: "The agent sent a part that is neither text, data nor a file. The ledger has it.",
      });
    for (const part of parts)
      if (part.raw !== undefined) notes.inlineFiles.push({ part: { ...part, raw: part.raw }, source });
    return parts;
  });
}

/** A part should have one kind of content. One that has several becomes several parts. */
function readPart(source: JsonObject, { encoding }: Notes): Part[] {
  const file = objectField(source, "file");
  const filename = textField(source, "filename") ?? textField(file, "name");
  const mediaType = textField(source, "mediaType") ?? textField(file, "mimeType");
  const about = { ...(filename && { filename }), ...(mediaType && { mediaType }), ...metadataOf(source) };

  const raw = source.raw ?? file?.bytes ?? field(file, "fileWithBytes");
  const url = source.url ?? file?.uri ?? field(file, "fileWithUri");
  const wrapped = encoding === "0.3-protobuf" && source.kind === undefined;
  const contents: Part[] = [];
  if (typeof source.text === "string") contents.push({ text: source.text });
  if (typeof raw === "string" && (raw || !url)) contents.push({ raw });
  else if (typeof url === "string") contents.push({ url });
  if ("data" in source)
    contents.push({ data: (wrapped ? field(source.data, "data") : undefined) ?? source.data });

  // Some serializers write every field, and leave the unused ones empty.
  const filled = contents.length > 1 ? contents.filter(isFilled) : [];
  return (filled.length > 0 ? filled : contents.slice(0, 1)).map((content) => ({ ...content, ...about }));
}

function isFilled({ text, raw, url, data }: Part): boolean {
  const content = text ?? raw ?? url ?? data ?? "";
  return isObject(content) ? Object.keys(content).length > 0 : content !== "";
}
