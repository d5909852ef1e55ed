import { pipeline, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { createGunzip } from "node:zlib";
import { extract } from "tar-stream";

/** The entries of a .tar.gz by name, in their order. */
export async function readArchive(chunks) {
  const entries = new Map();
  for await (const entry of pipeline(Readable.from(chunks), createGunzip(), extract(), () => {}))
    entries.set(entry.header.name, await text(entry));
  return entries;
}

/** The items of a list that an export holds in parts. */
export const listIn = (entries, folder) =>
  [...entries]
    .filter(([name]) => name.startsWith(`${folder}/`))
    .flatMap(([, lines]) => lines.trimEnd().split("\n").map(JSON.parse));
