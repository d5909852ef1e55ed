import { existsSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { LOCAL_SLUG } from "@/lib/access";
import type { Config } from "@/lib/platform/config";
import { type Db, db, only, sql } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { log } from "@/lib/platform/log";
import { runtime } from "@/lib/platform/runtime";
import { appliedMigrations } from "../backup/catalogue.sql";
import { placeOf } from "./place";

/** Whether the settings lead to the store that is meant: not to none, and not to one that a move left behind. */

export interface Wanted {
  /** For a command that adds something. Any other would pass a new, empty store off as the real one. */
  create?: boolean;
  /** Opens an embedded database although its store has moved to PostgreSQL. */
  takeOver?: boolean;
}

const moveSchema = z.object({ database: z.string(), storeId: z.string() });
type Move = z.infer<typeof moveSchema>;

const moveFile = ({ dataDir }: Config): string => path.join(dataDir, "postgres.json");

export const hasEmbedded = ({ dataDir }: Config): boolean => existsSync(path.join(dataDir, "pglite"));

/** The ID of the organization `local`, which a store shares with its copies and with no other. */
export async function storeIdOf(db: Db): Promise<string> {
  return only(await db.query(sql<{ id: string }>`select id from organizations where slug = ${LOCAL_SLUG}`))
    .id;
}

/** Before the database is opened, which would make an embedded one. */
export async function checkDataDirectory(config: Config, { create }: Wanted): Promise<void> {
  if (config.databaseUrl !== null || hasEmbedded(config)) return;
  const move = await readMove(config);
  if (move) throw moved(config, move, `To begin a new, empty store here, delete ${moveFile(config)}.`);
  if (!create) throw noStore(config);
}

/** Before the database is migrated. */
export async function checkDatabase(config: Config, { create, takeOver }: Wanted): Promise<void> {
  if ((await appliedMigrations(db())).length === 0) {
    if (!create) throw noStore(config);
    return;
  }
  const move = config.databaseUrl === null && !takeOver && (await readMove(config));
  if (move && (await db().query(sql`select from organizations where id::text = ${move.storeId}`)).length > 0)
    throw moved(
      config,
      move,
      "To go back to the older data in this directory, run `taskbay store take-over`.",
    );
}

/** Leaves word in the data directory of where its store is now. A process that needs no directory gets none. */
export async function noteDatabase(storeId: string): Promise<void> {
  const { config } = runtime();
  const noted = await readMove(config);
  if (config.databaseUrl === null) return noted?.storeId === storeId ? rm(moveFile(config)) : undefined;
  const move = { database: placeOf(config), storeId };
  if (!existsSync(config.dataDir) || (noted?.storeId === storeId && noted.database === move.database)) return;
  await writeFile(moveFile(config), `${JSON.stringify(move)}\n`, { mode: 0o600, flush: true }).catch(
    (error: unknown) => log.warn({ err: error }, "could not note the database in the data directory"),
  );
}

async function readMove(config: Config): Promise<Move | null> {
  return readFile(moveFile(config), "utf8")
    .then((text) => moveSchema.parse(JSON.parse(text)))
    .catch(() => null);
}

function moved({ dataDir }: Config, { database }: Move, otherwise: string): TaskbayError {
  return new TaskbayError(
    "cannot_start",
    `The store of ${dataDir} is in ${database}, and A2A_DATABASE_URL is not set, so nothing was done. Set it. ${otherwise}`,
  );
}

export function noStore(config: Config): TaskbayError {
  return new TaskbayError(
    "not_found",
    `There is no Taskbay store in ${placeOf(config)}, so nothing was done. Check --data-dir and A2A_DATABASE_URL.`,
  );
}
