/** A PNG of one grey pixel. */
export const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==",
  "base64",
);

/** A WAV file of one second: 8,000 samples of eight bits, on one channel. */
export function silence() {
  const rate = 8000;
  const header = Buffer.from("RIFF....WAVEfmt ....................data....");
  const words = { 4: 36 + rate, 16: 16, 20: 0x0001_0001, 24: rate, 28: rate, 32: 0x0008_0001, 40: rate };
  for (const [at, word] of Object.entries(words)) header.writeUInt32LE(word, Number(at));
  return Buffer.concat([header, Buffer.alloc(rate, 128)]);
}
