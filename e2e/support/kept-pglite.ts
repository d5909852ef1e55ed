import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { digestOf } from "../../lib/platform/ids";

const sources = [
  "package-lock.json",
  "e2e/support/global-setup.ts",
  ...readdirSync("migrations").map((name) => `migrations/${name}`),
];

/** Making a PGlite database and migrating it takes longer than most files' tests, so it is kept here between runs. */
export const KEPT_PGLITE = path.resolve(
  "node_modules/.cache/migrated-pglite",
  digestOf(sources.map((file) => readFileSync(file, "utf8"))),
);
