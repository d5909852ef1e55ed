import fs from "node:fs";
import { PGlite } from "@electric-sql/pglite";
import { afterAll, vi } from "vitest";
import { Engine } from "@/lib/platform/db/pglite-engine";
import { StatementRunner } from "@/lib/platform/db/pglite-statements";
import { keep, KEPT_EMPTY_PGLITE } from "./kept-pglite";

/** Spares a PGlite in the test's own process the work that changes no result. The built command does all of it. */

// Only a crash of the machine would show that PGlite skipped these, as PostgreSQL does in tests too.
const fsync = vi.spyOn(fs, "fsyncSync").mockImplementation(() => undefined);
const handle = await fs.promises.open(import.meta.filename);
const sync = vi.spyOn(Object.getPrototypeOf(handle), "sync").mockResolvedValue(undefined);
await handle.close();

// Every new database is the same, and copying one is many times quicker than making it.
const create = PGlite.create.bind(PGlite);
const copying = vi.spyOn(PGlite, "create").mockImplementation(async (folder, options) => {
  // PGlite calls this itself, with no folder, while it makes a database.
  if (typeof folder !== "string") return create(folder, options);
  const empty = await keep(KEPT_EMPTY_PGLITE, async (draft) => (await create(draft)).close());
  fs.cpSync(empty, folder, { recursive: true });
  return { close: async () => {} };
});
afterAll(() => [fsync, sync, copying].forEach((spy) => spy.mockRestore()));

// A test's tables are too small for the plan to matter, so every statement is planned once, for all values.
StatementRunner.prototype.keeps = (text) => text.includes("$1");
const { start } = Engine;
Engine.start = async (folder) => {
  const engine = await start(folder);
  await engine.query("set plan_cache_mode = force_generic_plan");
  return engine;
};
