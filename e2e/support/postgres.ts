import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { findPgBouncer, findPostgres } from "../../scripts/find-tools.mjs";
import { eventually } from "./eventually";
import { freePort } from "./ports";

/** PostgreSQL and PgBouncer refuse to run as root. */
const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : null;

function folderFor(name, parent = tmpdir()) {
  const folder = mkdtempSync(path.join(parent, `taskbay-${name}-`));
  if (NOBODY) chownSync(folder, NOBODY.uid, NOBODY.gid);
  return folder;
}

/**
 * A private cluster on a free loopback port. `url` lacks the database's name. It skips fsync, which only a crash
 * of the machine would show, unless it is to be `durable`.
 */
export async function startPostgres({ durable = false, parent } = {}) {
  const folder = folderFor("postgres", parent);
  const run = (program, ...args) =>
    promisify(execFile)(path.join(findPostgres(), program), ["-D", path.join(folder, "data"), ...args], {
      cwd: folder,
      ...NOBODY,
    });

  const port = await freePort();
  const locale = process.platform === "linux" ? ["--locale=C.UTF-8"] : [];
  await run("initdb", "-U", "taskbay", "-A", "trust", "-E", "UTF8", "--no-sync", ...locale);
  const options = `-p ${port} -h 127.0.0.1 -k '' -N 300 ${durable ? "" : "-F"}`;
  const cluster = {
    url: `postgres://taskbay@127.0.0.1:${port}`,
    resume: () => run("pg_ctl", "-w", "-l", path.join(folder, "log"), "-o", options, "start"),
    /** `immediate` is a crash: the next start recovers from the log. */
    halt: (mode = "immediate") => run("pg_ctl", "-w", "-m", mode, "stop"),
    async stop() {
      await cluster.halt().catch(() => null);
      rmSync(folder, { recursive: true });
    },
  };
  await cluster.resume();
  return cluster;
}

/** PgBouncer in transaction mode, in front of the database at `databaseUrl`. */
export async function startPgBouncer(databaseUrl, poolSize) {
  const folder = folderFor("pgbouncer");
  const url = new URL(databaseUrl);
  const port = await freePort();
  writeFileSync(path.join(folder, "users"), `"${url.username}" ""\n`);
  writeFileSync(
    path.join(folder, "ini"),
    `[databases]\n* = host=127.0.0.1 port=${url.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${port}\n` +
      `unix_socket_dir =\nauth_type = trust\nauth_file = users\npool_mode = transaction\ndefault_pool_size = ${poolSize}\n`,
  );
  const child = spawn(findPgBouncer(), ["ini"], { cwd: folder, stdio: "ignore", ...NOBODY });
  const exited = once(child, "exit");
  url.port = port;
  await eventually(() => execute(url.href, "select 1"));
  return {
    url: url.href,
    async stop() {
      child.kill("SIGKILL");
      await exited;
      rmSync(folder, { recursive: true });
    },
  };
}

export async function execute(url, statement) {
  const client = await new pg.Client(url).on("error", () => null).connect();
  return client.query(statement).finally(() => client.end());
}
