import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { openMigrated, withConnection } from "@/lib/operations/open";
import { readConfig } from "@/lib/platform/config";
import { migrate } from "@/lib/platform/db/migrate";
import { KEPT_PGLITE } from "./kept-pglite";
import { execute, startPostgres } from "./postgres";

/** Each test file copies and starts this database, so it has less to copy and less memory to set up than a real one. */
const SLIMMING = [
  "update pg_database set datistemplate = false",
  "drop database template0",
  "drop database template1",
  "alter system set shared_buffers = '24MB'",
];

async function migratedPglite() {
  if (existsSync(KEPT_PGLITE)) return KEPT_PGLITE;
  mkdirSync(path.dirname(KEPT_PGLITE), { recursive: true });
  const draft = mkdtempSync(`${KEPT_PGLITE}-draft-`);
  await withConnection(readConfig({ A2A_DATA_DIR: draft }), async (database) => {
    await migrate(database);
    for (const statement of SLIMMING) await database.orm.em.execute(statement);
  });
  // Another run may have got there first.
  if (!existsSync(KEPT_PGLITE)) renameSync(path.join(draft, "pglite"), KEPT_PGLITE);
  rmSync(draft, { recursive: true });
  return KEPT_PGLITE;
}

/** Prepares one migrated store, which each test file copies. It is never started, so a copy of it is a new store. */
export default async function setup(project) {
  const scratch = mkdtempSync(path.join(tmpdir(), "taskbay-test-"));
  const cluster = project.name === "postgres" ? await startPostgres() : null;
  if (cluster) await execute(`${cluster.url}/postgres`, "create database migrated");
  else cpSync(await migratedPglite(), path.join(scratch, "migrated", "pglite"), { recursive: true });

  const config = readConfig({
    A2A_DATA_DIR: path.join(scratch, "migrated"),
    A2A_DATABASE_URL: cluster ? `${cluster.url}/migrated` : "",
  });
  await (await openMigrated(config, { create: true })).close();

  project.provide("store", { scratch, clusterUrl: cluster?.url ?? null });
  return async () => {
    await cluster?.stop();
    rmSync(scratch, { recursive: true, force: true });
  };
}
