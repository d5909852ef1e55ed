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
  log.level = config.logLevel;
  const database = await openDatabase(config, schema);
  setRuntime({ config, database });
  const stopRelay = config.listenUrl ? relaySignals(config.listenUrl) : null;
  const close = async (): Promise<void> => {
    await stopRelay?.();
    await freshnessPublished();
    await database.close();
  };
  try {
    const migrated = await migrate(database);
    await bootstrap();
    return { database, migrated, close };
  } catch (error) {
    await close();
    throw error;
  }
}
