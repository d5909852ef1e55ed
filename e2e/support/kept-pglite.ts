import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import { digestOf } from "../../lib/platform/ids";

/** Making a PGlite database takes longer than most files' tests, so two are kept between runs. */

const keptAs = (name, sources) =>
  path.resolve("node_modules/.cache", name, digestOf(sources.map((file) => readFileSync(file, "utf8"))));

/** A database with nothing in it. */
export const KEPT_EMPTY_PGLITE = keptAs("empty-pglite", ["package-lock.json"]);

/** A data directory that is migrated and has its first organization. */
export const KEPT_STORE = keptAs("migrated-store", [
  "package-lock.json",
  "e2e/support/global-setup.ts",
  "lib/access/organizations.ts",
  "lib/operations/open.ts",
  ...readdirSync("migrations").map((name) => `migrations/${name}`),
]);

/** Has `fill` make the folder, unless it is there already. */
export async function keep(folder, fill) {
  if (existsSync(folder)) return folder;
  mkdirSync(path.dirname(folder), { recursive: true });
  const draft = mkdtempSync(`${folder}-draft-`);
  await fill(draft);
  try {
    renameSync(draft, folder);
  } catch (error) {
    // Another process may have got there first.
    if (!existsSync(folder)) throw error;
    rmSync(draft, { recursive: true });
  }
  return folder;
}
