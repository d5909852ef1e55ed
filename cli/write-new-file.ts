import { open, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { messageOf, TaskbayError } from "@/lib/platform/errors";

/**
 * Writes an export. It replaces no file, since an earlier export may be the only evidence of what the store once
 * held, and it leaves none behind if it fails, since a part could pass for the whole.
 */
export async function writeNewFile<Export extends { chunks: AsyncIterable<string | Uint8Array> }>(
  name: string,
  begin: () => Promise<Export>,
): Promise<Export> {
  const file = await open(name, "wx", 0o600).catch((cause: unknown) => {
    throw new TaskbayError("invalid_request", `Cannot create ${name}: ${messageOf(cause)}`, { cause });
  });
  try {
    const begun = await begin();
    await pipeline(begun.chunks, file.createWriteStream());
    return begun;
  } catch (error) {
    await file.close();
    await rm(name);
    throw error;
  }
}
