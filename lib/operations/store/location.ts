import { mkdir, rm, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import type { Config } from "@/lib/platform/config";
import { type Db, sql } from "@/lib/platform/db";
import { nullIfAbsent } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { runtime } from "@/lib/platform/runtime";
import { syncPath } from "@/lib/platform/sync-path";

/** Where a store is, in terms that survive a restart and that no copy takes along. */

/** Where the database is, in words for a message. Never the whole address, which can hold a password. */
export function describeDatabase({ databaseUrl, dataDir }: Config): string {
  if (databaseUrl === null) return dataDir;
  const { host, pathname } = new URL(databaseUrl);
  return `the PostgreSQL database ${host}${pathname}`;
}

/**
 * Null if there is no such file. It leaves out what changes without a copy being made: the path in a rename,
 * the device at a reboot, and the time of the last change in a `chown`.
 */
export async function fileIdentity(file: string): Promise<string | null> {
  const found = await stat(file, { bigint: true }).catch(nullIfAbsent);
  return found && `${found.ino}.${found.birthtimeNs}`;
}

function postgresIds(db: Db): Promise<Record<"cluster" | "oid" | "name" | "table", string>> {
  return db.queryOne(sql`
    select system_identifier::text as cluster, oid::text, datname::text as name,
      'store_identity'::regclass::oid::text as "table"
    from pg_control_system(), pg_database where datname = current_database()`);
}

/** Two stores that share one of these are in the same place, so the later has replaced the earlier. */
export async function databaseLocationIds(db: Db): Promise<string[]> {
  const { config, database } = runtime();
  if (database.embedded) return [await embeddedLocationId(config)];
  const { cluster, oid, name } = await postgresIds(db);
  return [`${cluster}/oid/${oid}`, `${cluster}/name/${name}`];
}

/** A clone of PostgreSQL's files has the same location IDs. Only this tells the two apart, and a restart changes it too. */
export async function serverStartTime(db: Db): Promise<string | null> {
  if (runtime().database.embedded) return null;
  const started = sql<{ at: string }>`select extract(epoch from pg_postmaster_start_time())::text as at`;
  return (await db.queryOne(started)).at;
}

export async function embeddedLocationId({ dataDir }: Config): Promise<string> {
  return `directory/${await fileIdentity(dataDir)}`;
}

function stampFile(stamp: string): string {
  return path.join(runtime().config.dataDir, "stamp", path.basename(stamp.replace(/:.*/, "")));
}

/**
 * What the rows record of their place. On PostgreSQL that is the cluster, the database and a table, which a dump
 * makes anew. On PGlite it is an empty file, and a new one each time: a copy that is written over its original
 * keeps the identity of every file that is still there.
 */
export async function newStamp(db: Db): Promise<string> {
  if (!runtime().database.embedded) {
    const { cluster, oid, table } = await postgresIds(db);
    return `${cluster}/${oid}/${table}`;
  }
  const name = newId();
  const file = stampFile(name);
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(file, "", { mode: 0o600, flush: true });
  for (const folder of [path.dirname(file), runtime().config.dataDir]) await syncPath(folder);
  return `${name}:${await fileIdentity(file)}`;
}

export async function isStampedHere(db: Db, stamp: string): Promise<boolean> {
  if (!runtime().database.embedded) return stamp === (await newStamp(db));
  return stamp.endsWith(`:${await fileIdentity(stampFile(stamp))}`);
}

/** Once the rows record another. */
export async function dropStamp(stamp: string): Promise<void> {
  if (runtime().database.embedded) await rm(stampFile(stamp), { force: true });
}
