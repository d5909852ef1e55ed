import { createHash } from "node:crypto";

/** Numbers from 0 to 1 that depend on the seed and the name alone, so one fault's timing never shifts another's. */
export function randomFor(seed, name) {
  let drawn = 0;
  const next = () =>
    createHash("sha256").update(`${seed}/${name}/${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  return Object.assign(next, {
    between: (least, most) => least + next() * (most - least),
    pick: (items) => items[Math.floor(next() * items.length)],
  });
}
