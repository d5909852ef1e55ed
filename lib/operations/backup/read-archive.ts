import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import tar from "tar-stream";
import { z } from "zod";
import { messageOf, TaskbayError } from "@/lib/platform/errors";
import { sha256 } from "@/lib/platform/ids";
import { MiB } from "@/lib/platform/limits";
import { type BackupEntry, FORMAT, headerSchema, invalidBackup, trailerSchema } from "./format";

/** More than any one row comes to. */
const ENTRY_BYTES = 500 * MiB;
const ORDER: BackupEntry["type"][] = ["header", "rows", "object", "trailer"];
const versionSchema = z.object({ format: z.literal(FORMAT.format), version: z.int().min(1) });

/** The entries, each checked as it comes. Only an archive that is whole lets the iteration end without an error. */
export async function* readArchive(
  file: string,
  onRead: (bytes: number, of: number) => void,
): AsyncGenerator<BackupEntry, void> {
  const size = await sizeOf(file);
  const input = createReadStream(file);
  const checksum = createHash("sha256");
  let last: BackupEntry["type"] | "checksum" | null = null;
  try {
    for await (const { name, bytes } of unpack(input)) {
      onRead(input.bytesRead, size);
      if (last === "trailer") {
        if (bytes.toString() !== checksum.digest("hex")) throw new Error("its checksum does not match");
        last = "checksum";
        continue;
      }
      const entry = toEntry(name, bytes);
      const inPlace: boolean =
        last === null
          ? entry.type === "header"
          : last !== "checksum" && ORDER.indexOf(entry.type) >= Math.max(1, ORDER.indexOf(last));
      if (!inPlace) throw new Error(`${name} is out of place`);
      checksum.update(`${name} ${bytes.length}\n`).update(bytes);
      last = entry.type;
      yield entry;
    }
    if (last !== "checksum") throw new Error("it ends too soon");
  } catch (cause) {
    if (cause instanceof TaskbayError) throw cause;
    throw invalidBackup(
      last === null
        ? `${file} is not a Taskbay backup, or its beginning is damaged (${messageOf(cause)}). It must be the file as it was written, not unpacked.`
        : `${file} is damaged or cut off (${messageOf(cause)}).`,
      cause,
    );
  } finally {
    input.destroy();
  }
}

async function sizeOf(file: string): Promise<number> {
  const found = await stat(file).catch((cause: unknown) => {
    throw invalidBackup(`Cannot read ${file}: ${messageOf(cause)}.`, cause);
  });
  if (found.isFile()) return found.size;
  if (found.isDirectory())
    throw invalidBackup(`${file} is a directory. Name the file that \`taskbay backup\` wrote.`);
  throw invalidBackup(`${file} is not a plain file. A backup is read twice, so it cannot come from a pipe.`);
}

async function* unpack(input: NodeJS.ReadableStream): AsyncGenerator<{ name: string; bytes: Buffer }> {
  const extract = tar.extract();
  const read = pipeline(input, createGunzip(), extract);
  // A failure ends the loop below with the same error.
  read.catch(() => undefined);
  for await (const entry of extract) {
    const { name, size } = entry.header;
    if (size > ENTRY_BYTES) throw new Error("an entry is too large");
    yield { name, bytes: await buffer(entry) };
  }
  await read;
}

function toEntry(name: string, bytes: Buffer): BackupEntry {
  const [, table] = /^rows\/(\w+)\/\d+\.jsonl$/.exec(name) ?? [];
  if (table) return { type: "rows", table, lines: bytes.toString() };

  const [, organizationId, digest] = /^objects\/([\da-f-]{36})\/([\da-f]{64})$/.exec(name) ?? [];
  if (organizationId && digest) {
    if (sha256(bytes) !== digest) throw new Error(`the object ${digest} is corrupt`);
    return { type: "object", organizationId, digest, bytes };
  }
  if (name === "end.json") return { type: "trailer", trailer: parse(trailerSchema, name, bytes) };
  if (name === "manifest.json")
    throw invalidBackup("This is an export, not a backup: Taskbay cannot import it.");
  if (name !== "backup.json") throw new Error(`it holds ${JSON.stringify(name)}`);
  const { version } = parse(versionSchema, name, bytes);
  if (version > FORMAT.version)
    throw invalidBackup(`A newer Taskbay wrote this backup (format ${version}). Upgrade to restore it.`);
  return { type: "header", header: parse(headerSchema, name, bytes) };
}

function parse<T>(schema: z.ZodType<T>, name: string, bytes: Buffer): T {
  const { data } = schema.safeParse(JSON.parse(bytes.toString()));
  if (data === undefined) throw new Error(`${name} is malformed`);
  return data;
}
