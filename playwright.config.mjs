import { defineConfig } from "@playwright/test";
import { findBrowser, findHeadlessShell } from "./scripts/find-tools.mjs";

/** The tag of tests that need what the headless shell lacks, such as notifications and the PDF viewer. */
const WHOLE_BROWSER = /@whole-browser/;
const launch = (program) => ({ launchOptions: { executablePath: program ?? undefined } });

export default defineConfig({
  testDir: "e2e/browser",
  globalSetup: "./e2e/browser/global-setup.ts",
  fullyParallel: true,
  workers: 2,
  forbidOnly: process.env.CI === "true",
  reporter: "list",
  // These bound a test that hangs. None of them measures speed.
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    // Recording a trace, and drawing spinners with no graphics card, both slow every test down.
    trace: process.env.CI === "true" ? "off" : "retain-on-failure",
    contextOptions: { reducedMotion: "reduce" },
  },
  projects: [
    { name: "browser", grep: WHOLE_BROWSER, use: launch(findBrowser()) },
    { name: "shell", grepInvert: WHOLE_BROWSER, use: launch(findHeadlessShell() ?? findBrowser()) },
  ],
});
