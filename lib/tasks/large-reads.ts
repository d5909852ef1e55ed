import { ConcurrencyLimit } from "@/lib/platform/concurrency-limit";
import { type Db, snapshot } from "@/lib/platform/db";
import { MiB } from "@/lib/platform/limits";
import { singleton } from "@/lib/platform/singleton";

const LARGE_BYTES = MiB;

const largeReads = singleton("largeReads", () => new ConcurrencyLimit(1));

/**
 * A snapshot for a read that learns its size first. If `mayRead` says no, it returns null, and is run again in its
 * turn. Large reads go one at a time and wait without a connection, so many of them cost no more memory than one.
 */
export async function readWithinMemoryLimit<T extends object>(
  read: (db: Db, mayRead: (bytes: number) => boolean) => Promise<T | null>,
): Promise<T> {
  const result =
    (await snapshot((db) => read(db, (bytes) => bytes <= LARGE_BYTES))) ??
    (await largeReads.run(() => snapshot((db) => read(db, () => true))));
  if (!result) throw new Error("A read that had its turn gave nothing.");
  return result;
}
