const NEWLINE = 0x0a;

/** The lines of a stream. One that is longer than `maxBytes` is not kept, and comes as null. */
export async function* linesOf(
  stream: AsyncIterable<Buffer>,
  maxBytes: number,
): AsyncGenerator<Buffer | null> {
  let pieces: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    for (let start = 0; start < chunk.length;) {
      const end = chunk.indexOf(NEWLINE, start);
      const piece = chunk.subarray(start, end === -1 ? undefined : end);
      size += piece.length;
      if (size <= maxBytes) pieces.push(piece);
      if (end === -1) break;
      yield size <= maxBytes ? Buffer.concat(pieces) : null;
      [pieces, size, start] = [[], 0, end + 1];
    }
  }
}
