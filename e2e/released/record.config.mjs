import path from "node:path";
import { defineConfig } from "vitest/config";
import { NODE_FLAGS } from "../support/node-flags.mjs";

const root = path.resolve(import.meta.dirname, "../..");

/** Runs the files that record what a release has promised. They need the tests' helpers, and are no tests. */
export default defineConfig({
  root,
  resolve: { alias: { "@": root } },
  test: {
    include: ["e2e/released/*.record.ts"],
    globalSetup: "e2e/support/global-setup.ts",
    testTimeout: 300_000,
    hookTimeout: 120_000,
    execArgv: NODE_FLAGS,
  },
});
