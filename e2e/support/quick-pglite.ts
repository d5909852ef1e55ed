import fs from "node:fs";
import { afterAll, vi } from "vitest";
import { Engine } from "@/lib/platform/db/pglite-engine";
import { StatementRunner } from "@/lib/platform/db/pglite-statements";

/** Spares a PGlite in the test's own process the work that changes no result. The built command does all of it. */

// Only a crash of the machine would show that PGlite skipped these, as PostgreSQL does in tests too.
const fsync = vi.spyOn(fs, "fsyncSync").mockImplementation(() => undefined);
afterAll(() => fsync.mockRestore());

// A test's tables are too small for the plan to matter, so every statement is planned once, for all values.
StatementRunner.prototype.keeps = (text) => text.includes("$1");
const { start } = Engine;
Engine.start = async (folder) => {
  const engine = await start(folder);
  await engine.query("set plan_cache_mode = force_generic_plan");
  return engine;
};
