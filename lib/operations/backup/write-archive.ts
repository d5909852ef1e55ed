import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import path from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import tar from "tar-stream";
import { messageOf, TaskbayError } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { syncPath } from "@/lib/platform/sync-path";
import { addFile } from "../tar-entry";
import { type BackupEntry, FORMAT } from "./format";

export type AddEntry = (entry: BackupEntry) => Promise<void>;

/** Gives the file its name only once `fill` has succeeded and all of it is on disk. */
export async function writeArchive<T>(file: string, fill: (add: AddEntry) => Promise<T>): Promise<T> {
  const refuse = (cause: unknown): never => {
    throw new TaskbayError("invalid_request", `Cannot write ${file}: ${messageOf(cause)}`, { cause });
  };
  if (existsSync(file)) refuse("it exists already, and a backup replaces nothing. Name a new file.");
  const draft = `${file}.${newId()}.partial`;
  const output = (await open(draft, "wx", 0o600).catch(refuse)).createWriteStream({ flush: true });
  const pack = tar.pack();
  const written = pipeline(Readable.from(pack, { objectMode: false }), createGzip(), output).catch(refuse);
  // It is awaited below, but a full disk can reject it sooner.
  written.catch(() => pack.destroy());
  try {
    const result = await fill(entryWriter(pack)).catch(async (error: unknown) => {
      if (pack.destroying) await written;
      throw error;
    });
    pack.finalize();
    await written;
    // Claims the name, which someone may have taken meanwhile. A link would too, but not on every file system.
    await (await open(file, "wx", 0o600).catch(refuse)).close();
    await rename(draft, file);
    await syncPath(path.dirname(file));
    return result;
  } finally {
    pack.destroy();
    await rm(draft, { force: true });
  }
}

function entryWriter(pack: tar.Pack): AddEntry {
  const checksum = createHash("sha256");
  let count = 0;
  const put = (name: string, content: string | Buffer): Promise<void> => {
    const bytes = typeof content === "string" ? Buffer.from(content) : content;
    checksum.update(`${name} ${bytes.length}\n`).update(bytes);
    return addFile(pack, name, bytes);
  };
  return async (entry) => {
    switch (entry.type) {
      case "header":
        return put("backup.json", JSON.stringify({ ...FORMAT, ...entry.header }));
      case "rows":
        return put(`rows/${entry.table}/${++count}.jsonl`, entry.lines);
      case "object":
        return put(`objects/${entry.organizationId}/${entry.digest}`, entry.bytes);
      case "trailer":
        await put("end.json", JSON.stringify(entry.trailer));
        return put("checksum", checksum.copy().digest("hex"));
    }
  };
}
