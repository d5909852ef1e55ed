import { fileTypeFromBuffer } from "file-type";

export const OPAQUE = "application/octet-stream";

/** What a browser shows or plays without running anything. */
const PASSIVE = /^(image\/(png|apng|jpeg|gif|webp|avif|bmp)$|audio\/|video\/)/;

/** The media type under which a file is safe to show. Only its bytes count, never what its sender calls it. */
export async function previewTypeOf(bytes: Buffer): Promise<string> {
  const { mime = OPAQUE } = (await fileTypeFromBuffer(bytes)) ?? {};
  if (mime === "application/pdf") return mime;
  // Ahead of the signatures, some of which are letters that a text can begin with: "BM", "GIF", "ID3".
  if (!bytes.includes(0)) return "text/plain; charset=utf-8";
  return PASSIVE.test(mime) ? mime : OPAQUE;
}
