import { defineConfig } from "vitest/config";
import { NODE_FLAGS } from "./e2e/support/node-flags.mjs";
import { findPostgres } from "./scripts/find-tools.mjs";

const ON_EACH_DATABASE = ["lib/**/*.db.test.ts", "e2e/**/*.db.test.ts"];
const ON_ONE_DATABASE = ["e2e/**/*.http.test.ts"];
/** Long runs of rules whose SQL other tests take through both databases. TEST_EVERYTHING=1 runs these on both too. */
const LONG = process.env.TEST_EVERYTHING
  ? []
  : ["lib/approvals/{hold,model}.db.test.ts", "lib/tasks/projection/rebuild-equals-live.db.test.ts"];
const databases = findPostgres() ? ["pglite", "postgres"] : ["pglite"];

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
    projects: [
      {
        extends: true,
        test: { name: "unit", include: ["{app,cli,lib}/**/*.test.{ts,tsx}"], exclude: ON_EACH_DATABASE },
      },
      ...databases.map((name) => ({
        extends: true,
        test: {
          name,
          include: [...ON_EACH_DATABASE, ...(name === databases.at(-1) ? ON_ONE_DATABASE : [])],
          exclude: name === databases.at(-1) ? [] : LONG,
          globalSetup: "e2e/support/global-setup.ts",
        },
      })),
    ],
  },
});
