import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { openMigrated } from "@/lib/operations/open";
import { readConfig } from "@/lib/platform/config";
import { execute, startPostgres } from "./postgres";

/** Prepares one migrated store, which each test file copies. It is never started, so a copy of it is a new store. */
export default async function setup(project) {
  const scratch = mkdtempSync(path.join(tmpdir(), "taskbay-test-"));
  const cluster = project.name === "postgres" ? await startPostgres() : null;
  if (cluster) await execute(`${cluster.url}/postgres`, "create database migrated");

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
