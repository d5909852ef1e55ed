import fs from "node:fs";
import { afterAll, inject, vi } from "vitest";
import { copyStore, removeStore } from "./copy-store";

const prepared = inject("store");
const made = [];

/** Every *.db.test.ts file runs on both databases; this says which run it is. */
export const onPostgres = prepared.clusterUrl !== null;

/** Settings for a store of the test's own: migrated already, unless `empty`. */
export async function newStore(options) {
  const settings = await copyStore(prepared, options);
  made.push({ ...settings });
  return settings;
}

// Only a crash of the machine would show that PGlite skipped these, as PostgreSQL does in tests too.
const fsync = vi.spyOn(fs, "fsyncSync").mockImplementation(() => undefined);
afterAll(() => fsync.mockRestore());

// Left to the end of the run, they would take many seconds to remove while nothing else goes on.
afterAll(() => Promise.allSettled(made.map((settings) => removeStore(prepared, settings))));
