/** Where objects are kept: a folder for each organization. It knows nothing of digests or rows. */
export interface ObjectStore {
  /** For people, and without a secret. */
  place: string;
  /** Whole or not at all, and durable when it returns. */
  write(folder: string, name: string, bytes: Buffer): Promise<void>;
  /** Null when it is not there. A store that cannot say throws. */
  read(folder: string, name: string): Promise<Buffer<ArrayBuffer> | null>;
  /** Removing what is not there succeeds. */
  remove(folder: string, name: string): Promise<void>;
  /** Everything in the folder, also what an interrupted write left behind. */
  list(folder: string): AsyncIterable<{ name: string; writtenAt: Date }>;
}
