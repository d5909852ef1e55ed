import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import tar from "tar-stream";
import { afterAll } from "vitest";
import { newId } from "@/lib/platform/ids";

export const QUIET = { progress() {}, damaged() {} };

/** Gives new file names in a folder that goes when the test file ends. */
export function scratchFiles() {
  const folder = mkdtempSync(path.join(tmpdir(), "taskbay-backup-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  return () => path.join(folder, `${newId()}.tar.gz`);
}

/** An archive's entries, as `{ name, bytes }`. */
export async function entriesOf(file) {
  const extract = tar.extract();
  extract.end(gunzipSync(readFileSync(file)));
  const entries = [];
  for await (const entry of extract) entries.push({ name: entry.header.name, bytes: await buffer(entry) });
  return entries;
}

/** Writes entries as an archive. With `resum` their checksum fits, by the rule of docs/reference/formats.md. */
export async function writeEntries(file, entries, { resum = false } = {}) {
  const [pack, checksum] = [tar.pack(), createHash("sha256")];
  for (const { name, bytes } of entries) {
    pack.entry({ name }, name === "checksum" && resum ? checksum.copy().digest("hex") : bytes);
    checksum.update(`${name} ${bytes.length}\n`).update(bytes);
  }
  pack.finalize();
  writeFileSync(file, gzipSync(await buffer(pack)));
  return file;
}

/** The entries, with the text of those whose name begins with `prefix` changed. */
export const edited = (entries, prefix, change) =>
  entries.map(({ name, bytes }) => ({
    name,
    bytes: name.startsWith(prefix) ? Buffer.from(change(bytes.toString())) : bytes,
  }));
