import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { NODE_FLAGS } from "./e2e/support/node-flags.mjs";
import { findPostgres } from "./scripts/find-tools.mjs";

const ON_EACH_DATABASE = ["{lib,e2e}/**/*.db.test.ts"];
const ALL = { include: [...ON_EACH_DATABASE, "e2e/**/*.http.test.ts"] };
/** For PGlite: what rests on the store itself, and a walk through the main features' SQL. */
const ON_PGLITE = [
  "e2e/{api/command,released/fixture}.db.test.ts",
  "lib/platform/**/*.db.test.ts",
  "lib/operations/{audit,backup/backup,doctor/doctor}.db.test.ts",
  "lib/tasks/{commands/accept,ledger/ingest,projection/rebuild}.db.test.ts",
  "lib/{access/people,agents/catalog,approvals/record}.db.test.ts",
];
/** For the oldest PostgreSQL, which also takes the browser tests, the benchmark and the chaos run. */
const ON_OLDEST = ["lib/operations/schema.db.test.ts"];
const part = (files) => (process.env.TEST_EVERYTHING ? ALL : files);

// One database takes every test. docs/development.md has the matrix.
const databases = findPostgres()
  ? {
      pglite: part({ include: ON_PGLITE }),
      postgres: process.env.TEST_NEWEST_BIN ? part({ include: ON_OLDEST }) : ALL,
    }
  : { pglite: ALL };

/** Files that run for long start first, so that none of them runs alone at the end. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    const isSlow = ({ moduleId }) =>
      /\/(permissions\.http|approvals\.http|crash\.db|command\.db|backup\.db|processes\.db)\.test/.test(
        moduleId,
      );
    return (await super.sort(files)).sort((one, other) => isSlow(other) - isSlow(one));
  }
}

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    // These bound a test that hangs. None of them measures speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 45_000, interval: 250 } },
    // Most tests wait on timers, not on a processor.
    maxWorkers: 4,
    execArgv: NODE_FLAGS,
    isolate: false,
    setupFiles: "e2e/support/fresh-modules.ts",
    sequence: { sequencer: SlowFirst },
    projects: [
      {
        extends: true,
        test: { name: "unit", include: ["{app,cli,lib}/**/*.test.{ts,tsx}"], exclude: ON_EACH_DATABASE },
      },
      ...Object.entries(databases).map(([name, files]) => ({
        extends: true,
        test: { name, ...files, globalSetup: "e2e/support/global-setup.ts" },
      })),
      // `npm test` leaves it out, because it needs a package registry.
      { extends: true, test: { name: "install", include: ["e2e/install/*.test.ts"], testTimeout: 900_000 } },
      // It counts on having the machine, so it waits for the other projects.
      {
        extends: true,
        test: { name: "chaos", include: ["e2e/chaos/*.test.ts"], maxWorkers: 1, sequence: { groupOrder: 1 } },
      },
    ],
  },
});
