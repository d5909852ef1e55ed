import { randomBytes } from "node:crypto";
import { cpSync } from "node:fs";
import { rm } from "node:fs/promises";
import path from "node:path";
import { execute } from "./postgres";

/** Settings for a new store beside the one that a global setup prepared: a copy of it, unless `empty`. */
export async function copyStore({ scratch, clusterUrl }, { empty = false } = {}) {
  const name = `test_${randomBytes(6).toString("hex")}`;
  const A2A_DATA_DIR = path.join(scratch, name);
  if (!clusterUrl) {
    if (!empty) cpSync(path.join(scratch, "migrated"), A2A_DATA_DIR, { recursive: true });
    return { A2A_DATA_DIR };
  }
  await execute(`${clusterUrl}/postgres`, `create database ${name} ${empty ? "" : "template migrated"}`);
  return { A2A_DATA_DIR, A2A_DATABASE_URL: `${clusterUrl}/${name}` };
}

/** Makes a database a fresh copy again. A server that runs on it keeps nothing of its own, and takes this for an outage. */
export async function resetDatabase({ clusterUrl }, { A2A_DATA_DIR }) {
  const name = path.basename(A2A_DATA_DIR);
  await execute(`${clusterUrl}/postgres`, `drop database ${name} with (force)`);
  await execute(`${clusterUrl}/postgres`, `create database ${name} template migrated`);
}

export async function removeStore({ clusterUrl }, { A2A_DATA_DIR }) {
  await rm(A2A_DATA_DIR, { recursive: true, force: true });
  if (clusterUrl) await execute(`${clusterUrl}/postgres`, `drop database ${path.basename(A2A_DATA_DIR)}`);
}
