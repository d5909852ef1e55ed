// Finds the real programs that some tests need.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";

const onPath = (name) =>
  (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, name));

/** The folder with PostgreSQL's server programs, or null. */
export function findPostgres() {
  const reported = spawnSync("pg_config", ["--bindir"], { encoding: "utf8" }).stdout?.trim();
  const folders = process.env.TEST_POSTGRES_BIN
    ? [process.env.TEST_POSTGRES_BIN]
    : [reported, ...onPath("initdb").map(path.dirname)];
  return folders.find((folder) => folder && existsSync(path.join(folder, "initdb"))) ?? null;
}

/** SeaweedFS, which serves S3, or null. */
export const findSeaweed = () => onPath("weed").find(existsSync) ?? null;

export const findPgBouncer = () => [...onPath("pgbouncer"), "/usr/sbin/pgbouncer"].find(existsSync) ?? null;

/** A Chromium or Chrome executable, or null. */
export function findBrowser() {
  const usual = [
    ...["chromium", "chromium-browser", "google-chrome"].flatMap(onPath),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  ];
  return (process.env.TEST_BROWSER ? [process.env.TEST_BROWSER] : usual).find(existsSync) ?? null;
}

/** The folder with the newest supported Node and PostgreSQL, or null. */
export function findNewest() {
  const folder = process.env.TEST_NEWEST_BIN;
  if (!folder) return null;
  const lacking = ["node", "initdb"].find((program) => !existsSync(path.join(folder, program)));
  if (lacking) throw new Error(`TEST_NEWEST_BIN: there is no ${lacking} in ${folder}.`);
  return path.resolve(folder);
}

export const findMicromamba = () => onPath("micromamba").find(existsSync) ?? null;

/** Where `node scripts/ready.mjs python` installs e2e/integrations/python/NAME.yml. */
export const pythonEnvironment = (name) => path.resolve("node_modules/.cache/python", name);

export const findCompose = () => onPath("docker-compose").find(existsSync) ?? null;

/** Chromium's lighter build, which opens a page at half the cost, or null. */
export const findHeadlessShell = () =>
  (!process.env.TEST_BROWSER && onPath("chromium-headless-shell").find(existsSync)) || null;

/** Put before a command, this runs it in a new network namespace that has only loopback. */
export const IN_NETWORK_NAMESPACE = [
  ...["unshare", "--net", ...(process.getuid?.() === 0 ? [] : ["--map-root-user"])],
  ...["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"],
];

export function canMakeNetworkNamespace() {
  const [program, ...args] = IN_NETWORK_NAMESPACE;
  return spawnSync(program, [...args, "true"]).status === 0;
}
