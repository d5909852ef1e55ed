import { existsSync } from "node:fs";
import path from "node:path";
import type { Config } from "@/lib/platform/config";
import { db } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { placeOf, withConnection } from "../open";
import { appliedMigrations } from "./catalogue.sql";

/** Creates nothing, where opening would make a new store. */
export async function requireStore(config: Config): Promise<void> {
  const found =
    config.databaseUrl === null
      ? existsSync(path.join(config.dataDir, "pglite"))
      : (await withConnection(config, () => appliedMigrations(db()))).length > 0;
  if (!found) throw noStore(config);
}

export function noStore(config: Config): TaskbayError {
  return new TaskbayError(
    "not_found",
    `There is no Taskbay store in ${placeOf(config)}, so nothing was done. Check --data-dir and A2A_DATABASE_URL.`,
  );
}
