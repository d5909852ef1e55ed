import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { findPostgres } from "../../scripts/find-tools.mjs";
import { runTaskbay } from "../support/command";
import { KEPT_STORE } from "../support/kept-pglite";
import { execute, startPostgres } from "../support/postgres";

/** Prepares one migrated store, which each test copies: on PostgreSQL if it is there, where a server starts sooner. */
export default async function setup() {
  const scratch = mkdtempSync(path.join(tmpdir(), "taskbay-browser-"));
  const cluster = findPostgres() ? await startPostgres() : null;
  if (cluster) await execute(`${cluster.url}/postgres`, "create database migrated");
  else if (existsSync(KEPT_STORE)) cpSync(KEPT_STORE, path.join(scratch, "migrated"), { recursive: true });
  await runTaskbay(["db", "migrate"], {
    A2A_DATA_DIR: path.join(scratch, "migrated"),
    A2A_DATABASE_URL: cluster ? `${cluster.url}/migrated` : "",
  });

  process.env.TEST_STORE = JSON.stringify({ scratch, clusterUrl: cluster?.url ?? null });
  return async () => {
    await cluster?.stop();
    rmSync(scratch, { recursive: true, force: true });
  };
}
