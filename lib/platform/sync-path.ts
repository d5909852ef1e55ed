import { open } from "node:fs/promises";

/** Flushes a file, or the names in a folder, to disk. */
export async function syncPath(target: string): Promise<void> {
  const handle = await open(target, "r");
  await handle.sync().finally(() => handle.close());
}
