import { afterAll, inject } from "vitest";
import { copyStore, removeStore } from "./copy-store";
import "./quick-pglite";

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

// Left to the end of the run, they would take many seconds to remove while nothing else goes on.
afterAll(() => Promise.allSettled(made.map((settings) => removeStore(prepared, settings))));
