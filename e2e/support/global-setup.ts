import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
} from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { openMigrated, withConnection } from "@/lib/operations/open";
import { readConfig } from "@/lib/platform/config";
import { migrate } from "@/lib/platform/db/migrate";
import { digestOf } from "@/lib/platform/ids";
import { execute, startPostgres } from "./postgres";

/** Making a PGlite database and migrating it takes longer than most files' tests, so it is kept between runs. */
async function migratedPglite() {
  const sources = ["package-lock.json", ...readdirSync("migrations").map((name) => `migrations/${name}`)];
  const cache = "node_modules/.cache/migrated-pglite";
  const kept = path.join(cache, digestOf(sources.map((file) => readFileSync(file, "utf8"))));
  if (existsSync(kept)) return kept;
  mkdirSync(cache, { recursive: true });
  const draft = mkdtempSync(path.resolve(cache, "draft-"));
  await withConnection(readConfig({ A2A_DATA_DIR: draft }), migrate);
  // Another run may have got there first.
  if (!existsSync(kept)) renameSync(path.join(draft, "pglite"), kept);
  rmSync(draft, { recursive: true });
  return kept;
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
