import { mkdir, opendir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import { nullIfAbsent } from "../errors";
import { newId } from "../ids";
import { syncPath } from "../sync-path";
import type { ObjectStore } from "./types";

export function diskStore(root: string): ObjectStore {
  return {
    place: root,
    async write(folder, name, bytes) {
      const parent = path.join(root, folder);
      const file = path.join(parent, name);
      if (await mkdir(parent, { recursive: true, mode: 0o700 })) await syncPath(root);
      const draft = `${file}.${newId()}.tmp`;
      try {
        await writeFile(draft, bytes, { mode: 0o600, flush: true });
        await rename(draft, file);
      } finally {
        await rm(draft, { force: true });
      }
      await syncPath(parent);
    },
    read: (folder, name) => readFile(path.join(root, folder, name)).catch(nullIfAbsent),
    remove: (folder, name) => rm(path.join(root, folder, name), { force: true }),
    async *list(folder) {
      for await (const { name } of (await opendir(path.join(root, folder)).catch(nullIfAbsent)) ?? []) {
        const found = await stat(path.join(root, folder, name)).catch(nullIfAbsent);
        if (found) yield { name, writtenAt: found.mtime };
      }
    },
  };
}
