import { link, mkdir, rename, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { systemCodeOf } from "./errors";
import { newId } from "./ids";
import { syncPath } from "./sync-path";

/** Files that only their owner can read. A reader sees the whole text or no file, even after a crash. */

export function replaceSecretFile(file: string, text: string): Promise<void> {
  return writeThenPublish(file, text, rename);
}

/** Does nothing if the file exists: unlike a rename, a link never replaces the file of a process that came first. */
export async function createSecretFile(file: string, text: string): Promise<void> {
  await writeThenPublish(file, text, link).catch((error: unknown) => {
    if (systemCodeOf(error) !== "EEXIST") throw error;
  });
}

async function writeThenPublish(
  file: string,
  text: string,
  publish: (draft: string, file: string) => Promise<void>,
): Promise<void> {
  const draft = `${file}.${newId()}.tmp`;
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  try {
    await writeFile(draft, text, { mode: 0o600, flush: true });
    await publish(draft, file);
  } finally {
    await rm(draft, { force: true });
    await syncPath(path.dirname(file));
  }
}
