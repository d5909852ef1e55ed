import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { edited, entriesOf, QUIET, scratchFiles, writeEntries } from "@/e2e/support/backup";
import { readConfig } from "@/lib/platform/config";
import { restore } from "./restore";

const FIXTURE = path.resolve(import.meta.dirname, "../../../e2e/released/stores/0.1.0/backup.tar.gz");
const bytes = readFileSync(FIXTURE);
const entries = await entriesOf(FIXTURE);
const newFile = scratchFiles();

function saved(content) {
  const file = newFile();
  writeFileSync(file, content);
  return file;
}
const repacked = (changed, options) => writeEntries(newFile(), changed, options);
const header = (from, to) =>
  repacked(
    edited(entries, "backup.json", (text) => text.replace(from, to)),
    { resum: true },
  );

async function expectRefused(file, words) {
  const dataDir = newFile();
  const error = await restore(readConfig({ A2A_DATA_DIR: dataDir }), file, QUIET).catch((error) => error);
  expect(error).toMatchObject({ code: "backup_invalid", message: expect.stringContaining(words) });
  expect(existsSync(dataDir)).toBe(false);
}

test.each([
  ["no file", newFile, "Cannot read"],
  ["a folder", () => import.meta.dirname, "is a directory"],
  ["an empty file", () => saved(""), "not a Taskbay backup"],
  ["a dump in SQL", () => saved("-- PostgreSQL database dump\n"), "not a Taskbay backup"],
  ["one that a browser has unpacked", () => saved(gunzipSync(bytes)), "not unpacked"],
  ["another archive", () => repacked([{ name: "README", bytes }]), "not a Taskbay backup"],
  ["a newer format", () => header('"version":1', '"version":2'), "A newer Taskbay"],
  ["a newer schema", () => header('"],"tables"', '","Migration9999"],"tables"'), "A newer Taskbay"],
  [
    "an edited row",
    () => repacked(edited(entries, "rows/teams", (text) => text.replace("Fin", "Fun"))),
    "checksum",
  ],
  ["a missing object", () => repacked(entries.toSpliced(-3, 1)), "checksum"],
  [
    "an edited object",
    () =>
      repacked(
        edited(entries, "objects/", () => "rot"),
        { resum: true },
      ),
    "is corrupt",
  ],
  ["one without its end", () => repacked(entries.slice(0, -1)), "ends too soon"],
  ["one that goes on after its end", () => repacked([...entries, entries[1]]), "out of place"],
  [
    "a name outside the store",
    () => repacked(entries.toSpliced(-2, 0, { name: "objects/../x", bytes }), { resum: true }),
    "it holds",
  ],
])("%s is refused before the target is opened", async (_name, make, words) => {
  await expectRefused(await make(), words);
});

test("a cut or a changed bit is found wherever it is", async () => {
  const step = Math.floor(bytes.length / 12);
  // The first ten bytes are gzip's own header, of which some say nothing about the content.
  const places = [...Array.from({ length: 12 }, (_, n) => 20 + n * step), bytes.length - 5, bytes.length - 1];
  for (const at of places) {
    await expectRefused(saved(bytes.subarray(0, at)), "Nothing was restored");
    await expectRefused(saved(bytes.with(at, bytes[at] ^ 4)), "Nothing was restored");
  }
});
