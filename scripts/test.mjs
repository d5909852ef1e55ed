// `npm test`. It says what it could not run, and under CI that is a failure.
import { spawnSync } from "node:child_process";
import path from "node:path";
import {
  findBrowser,
  findCompose,
  findNewest,
  findPgBouncer,
  findPostgres,
  findSeaweed,
} from "./find-tools.mjs";

const [postgres, newest, browser] = [findPostgres(), findNewest(), findBrowser()];
const missing = [
  !postgres &&
    "PostgreSQL was not found, so the tests run on PGlite, with no chaos run or benchmark. Install it, or set TEST_POSTGRES_BIN.",
  !newest &&
    `The tests run on Node ${process.versions.node} only. Set TEST_NEWEST_BIN to a folder with Node 24 and PostgreSQL 18.`,
  !browser &&
    "No browser was found, so the Playwright tests and the benchmark do not run. Install Chromium, or set TEST_BROWSER.",
  !findPgBouncer() && "PgBouncer was not found, so the tests through it do not run. Put `pgbouncer` on PATH.",
  !findSeaweed() && "SeaweedFS was not found, so the S3 tests do not run. Put `weed` on PATH.",
  !findCompose() &&
    "Docker Compose was not found, so compose.yaml is not tested. Put `docker-compose` on PATH.",
].filter(Boolean);

if (missing.length > 0 && process.env.CI === "true") {
  console.error([...missing, "Under CI=true every test must run."].join("\n"));
  process.exit(1);
}

const vitest = (...projects) => ["vitest", "run", ...projects.map((name) => `--project=${name}`)];
const onNewest = newest && {
  PATH: newest + path.delimiter + process.env.PATH,
  TEST_POSTGRES_BIN: newest,
  // With no newer pair to leave them to, this one runs every server test.
  TEST_NEWEST_BIN: "",
  NODE_COMPILE_CACHE: path.resolve("node_modules/.cache/node"),
};
const others = process.env.TEST_EVERYTHING ? ["unit", "pglite"] : [];
const suites = [
  ["Vitest", vitest("unit", "pglite", ...(postgres ? ["postgres"] : []))],
  newest && ["Vitest on the newest Node and PostgreSQL", vitest("postgres", ...others), onNewest],
  browser && ["Playwright", ["playwright", "test"]],
  postgres && browser && ["The benchmark, at its smallest", ["tsx", "bench/main.ts", "--smoke"]],
  postgres && ["The short chaos run", vitest("chaos")],
].filter(Boolean);

function passes([name, args, settings]) {
  console.log(`\n${name}`);
  return spawnSync("npx", args, { stdio: "inherit", env: { ...process.env, ...settings } }).status === 0;
}

for (const line of missing) console.warn(`Note: ${line}`);
const failed = suites.filter((suite) => !passes(suite));
for (const line of missing) console.warn(`Note: ${line}`);
for (const [name] of failed) console.error(`Failed: ${name}`);
process.exit(failed.length > 0 ? 1 : 0);
