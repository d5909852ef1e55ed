import { bootstrap } from "@/lib/access";
import type { Config } from "@/lib/platform/config";
import { type Database, openDatabase } from "@/lib/platform/db/database";
import { migrate } from "@/lib/platform/db/migrate";
import { freshnessPublished } from "@/lib/platform/freshness";
import { log } from "@/lib/platform/log";
import { setRuntime } from "@/lib/platform/runtime";
import { relaySignals } from "@/lib/platform/signals";
import { schema } from "./schema";

export interface Taskbay {
  database: Database;
  /** The migrations that opening applied. */
  migrated: string[];
  close(): Promise<void>;
}

/** Opens the store for this process: migrated, and with the organization `local`. */
export async function openTaskbay(config: Config): Promise<Taskbay> {
  const { database, close } = await connect(config);
  try {
    const migrated = await migrate(database);
    await bootstrap();
    return { database, migrated, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Opens the database as it is, with whatever schema it has, or none. */
export async function withConnection<T>(
  config: Config,
  work: (database: Database) => Promise<T>,
): Promise<T> {
  const { database, close } = await connect(config);
  return work(database).finally(close);
}

async function connect(config: Config): Promise<Omit<Taskbay, "migrated">> {
  log.level = config.logLevel;
  const database = await openDatabase(config, schema);
  setRuntime({ config, database });
  const stopRelay = config.listenUrl ? relaySignals(config.listenUrl) : null;
  const close = async (): Promise<void> => {
    await stopRelay?.();
    await freshnessPublished();
    await database.close();
  };
  return { database, close };
}

/** Never the whole address, which can hold a password. */
export function placeOf({ databaseUrl, dataDir }: Config): string {
  if (databaseUrl === null) return dataDir;
  const { host, pathname } = new URL(databaseUrl);
  return `the PostgreSQL database ${host}${pathname}`;
}
