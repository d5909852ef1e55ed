import { pipeline, Readable } from "node:stream";
import { createGzip } from "node:zlib";
import { pack } from "tar-stream";
import type { Page, PageQuery } from "@/lib/platform/paging";
import { addFile } from "../tar-entry";

/** A tar entry states its size first, so a list is written in parts, each of which fits in memory. */
export type ExportFile = { name: string; content: string | Buffer };
export type ExportFiles = AsyncGenerator<ExportFile>;

export const asJson = (name: string, value: unknown): ExportFile => ({
  name,
  content: `${JSON.stringify(value, null, 2)}\n`,
});

export const partName = (folder: string, number: number): string =>
  `${folder}/${String(number).padStart(6, "0")}.jsonl`;

export function toExportFiles(folder: string, number: number, items: unknown[]): ExportFile[] {
  const content = items.map((item) => `${JSON.stringify(item)}\n`).join("");
  return content ? [{ name: partName(folder, number), content }] : [];
}

/** A list of the API, a part for each page. `within` adds the entries that belong to an item. */
export async function* asList<T>(
  folder: string,
  read: (page: PageQuery) => Promise<Page<T>>,
  within?: (item: T) => ExportFiles,
): ExportFiles {
  for (let number = 1, cursor: string | undefined; number === 1 || cursor; number++) {
    const { items, next } = await read({ limit: 200, cursor });
    yield* toExportFiles(folder, number, items);
    if (within) for (const item of items) yield* within(item);
    cursor = next ?? undefined;
  }
}

/** A .tar.gz that asks for its next entry only when the last has been read. An error leaves it cut short. */
export async function* toArchive(entries: ExportFiles): AsyncGenerator<Buffer> {
  yield* pipeline(Readable.from(toTar(entries), { objectMode: false }), createGzip(), () => {});
}

async function* toTar(entries: ExportFiles): AsyncGenerator<Buffer> {
  const tar = pack();
  const fill = async (): Promise<void> => {
    for await (const { name, content } of entries) await addFile(tar, name, content);
    tar.finalize();
  };
  const filled = fill().catch((error: Error) => void tar.destroy(error));
  try {
    yield* Readable.from(tar, { objectMode: false });
  } finally {
    await filled;
  }
}
