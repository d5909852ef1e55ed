import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { NODE_FLAGS } from "./e2e/support/node-flags.mjs";

/** The kinds of test file that each database can take. scripts/test.mjs chooses among them. */
const DATABASES = { pglite: "{db,process}", postgres: "{db,postgres,process,http}" };

/** Tests of the built command mostly wait for its processes, so more of them run at a time than there are cores. */
const MOSTLY_WAITING = { maxWorkers: 4, sequence: { groupOrder: 1 } };

/** Files that run for long start first, so that none of them runs alone at the end. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    const isSlow = ({ moduleId }) =>
      /\/(permissions\.http|approvals\.http|\w+\.process|(backup|model|copies|schema|pages)\.db)\.test/.test(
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
    maxWorkers: "100%",
    execArgv: NODE_FLAGS,
    isolate: false,
    // Compiled modules are kept between runs.
    experimental: { fsModuleCache: true },
    setupFiles: "e2e/support/fresh-modules.ts",
    sequence: { sequencer: SlowFirst },
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["{app,cli,lib,workers}/**/*.test.{ts,tsx}", "clients/js/src/**/*.test.ts"],
          exclude: [`**/*.${DATABASES.postgres}.test.ts`],
        },
      },
      ...Object.entries(DATABASES).map(([name, kinds]) => ({
        extends: true,
        test: {
          name,
          ...(name === "postgres" && MOSTLY_WAITING),
          include: [`{lib,e2e}/**/*.${kinds}.test.ts`],
          globalSetup: "e2e/support/global-setup.ts",
        },
      })),
      {
        extends: true,
        test: {
          name: "integrations",
          include: ["e2e/integrations/*.test.ts"],
          globalSetup: "e2e/support/global-setup.ts",
        },
      },
      // It needs a package registry.
      { extends: true, test: { name: "install", include: ["e2e/install/*.test.ts"], testTimeout: 900_000 } },
      // It counts on having the machine, so it waits for the other projects.
      {
        extends: true,
        test: { name: "chaos", include: ["e2e/chaos/*.test.ts"], maxWorkers: 1, sequence: { groupOrder: 2 } },
      },
    ],
  },
});
