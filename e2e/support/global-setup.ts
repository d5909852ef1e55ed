import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { keep, KEPT_STORE } from "./kept-pglite";
import { execute, startPostgres } from "./postgres";

/** Each test file copies and starts this database, so it has less to copy and less memory to set up than a real one. */
const SLIMMING = [
  "update pg_database set datistemplate = false",
  "drop database template0",
  "drop database template1",
  "alter system set shared_buffers = '24MB'",
];

async function makeStore(settings) {
  // Loaded only when needed, which saves seconds when the store has been kept.
  const [{ openMigrated }, { readConfig }] = await Promise.all([
    import("@/lib/operations/open"),
    import("@/lib/platform/config"),
  ]);
  const { database, close } = await openMigrated(readConfig(settings), { create: true });
  if (database.embedded) for (const statement of SLIMMING) await database.orm.em.execute(statement);
  await close();
}

/** Prepares one migrated store, which each test file copies. It is never started, so a copy of it is a new store. */
export default async function setup(project) {
  const scratch = mkdtempSync(path.join(tmpdir(), "taskbay-test-"));
  const cluster = project.name === "postgres" ? await startPostgres() : null;
  const dataDir = path.join(scratch, "migrated");
  if (cluster) {
    await execute(`${cluster.url}/postgres`, "create database migrated");
    await makeStore({ A2A_DATA_DIR: dataDir, A2A_DATABASE_URL: `${cluster.url}/migrated` });
  } else {
    cpSync(await keep(KEPT_STORE, (draft) => makeStore({ A2A_DATA_DIR: draft })), dataDir, {
      recursive: true,
    });
  }

  project.provide("store", { scratch, clusterUrl: cluster?.url ?? null });
  return async () => {
    await cluster?.stop();
    rmSync(scratch, { recursive: true, force: true });
  };
}
