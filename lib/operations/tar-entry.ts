import type { Pack } from "tar-stream";

/** Resolves once the archive's reader has taken the file, which only its owner may read when unpacked. */
export function addFile(pack: Pack, name: string, content: string | Buffer): Promise<void> {
  return new Promise((resolve, reject) =>
    pack
      .entry({ name, mode: 0o600 }, content, (error) => (error ? reject(error) : resolve()))
      .on("error", reject),
  );
}
