import { existsSync } from "node:fs";
import { readdir, readFile, rename, rm } from "node:fs/promises";
import path from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { lockDirectory } from "../directory-lock";
import { cannotStart, messageOf, TaskbayError } from "../errors";
import { log } from "../log";
import { syncPath } from "../sync-path";
import { Engine } from "./pglite-engine";

const POSTGRES_MAJOR = "18";
const HOUSEKEEPING_MS = 10 * 60_000;

/** We create the instance ourselves because the PGlite that the driver pins breaks after some 3,000 errors. */
export async function openPglite(dataDir: string): Promise<{ pglite: Engine; close(): Promise<void> }> {
  const unlock = await lockDirectory(dataDir).catch((cause: unknown) => {
    if (cause instanceof TaskbayError) throw cause;
    throw cannotStart(`Cannot use ${dataDir} as the data directory: ${messageOf(cause)}`, { cause });
  });
  try {
    const folder = path.join(dataDir, "pglite");
    if (!existsSync(folder)) await initialize(folder);
    await checkMajor(folder);
    const pglite = await Engine.start(folder);

    // A single process has neither autovacuum nor a checkpointer.
    const housekeeping = setInterval(() => {
      pglite
        .query("vacuum (analyze)")
        .then(() => pglite.query("checkpoint"))
        .catch((error: unknown) => log.warn({ err: error }, "database housekeeping failed"));
    }, HOUSEKEEPING_MS).unref();

    return {
      pglite,
      async close() {
        clearInterval(housekeeping);
        await pglite.close().finally(unlock);
      },
    };
  } catch (error) {
    await unlock();
    throw error;
  }
}

/** A half-initialized directory never opens, so it gets its real name only once it is whole and on disk. */
async function initialize(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  await rm(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  const entries = await readdir(draft, { recursive: true });
  for (const entry of [...entries, "."]) await syncPath(path.join(draft, entry));
  await rename(draft, folder);
  await syncPath(path.dirname(folder));
}

async function checkMajor(folder: string): Promise<void> {
  const major = (await readFile(path.join(folder, "PG_VERSION"), "utf8")).trim();
  if (major === POSTGRES_MAJOR) return;
  throw cannotStart(
    `${folder} was written by PostgreSQL ${major}, and this release embeds ${POSTGRES_MAJOR}. Open it with the release that wrote it.`,
  );
}
