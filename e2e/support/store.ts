import { inject } from "vitest";
import { copyStore } from "./copy-store";

const prepared = inject("store");

/** Every *.db.test.ts file runs on both databases; this says which run it is. */
export const onPostgres = prepared.clusterUrl !== null;

/** Settings for a store of the test's own: migrated already, unless `empty`. */
export const newStore = (options) => copyStore(prepared, options);
