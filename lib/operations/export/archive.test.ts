import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { readArchive } from "@/e2e/support/archive";
import { toArchive } from "./archive";

test("an archive asks for little more than is read, and stops asking when its reader leaves", async () => {
  const source = { asked: 0, closed: false };
  async function* endless() {
    try {
      for (;;) yield { name: `part-${source.asked++}`, content: randomBytes(200_000) };
    } finally {
      source.closed = true;
    }
  }
  let read = 0;
  for await (const chunk of toArchive(endless())) if ((read += chunk.length) > 2_000_000) break;
  await expect.poll(() => source.closed).toBe(true);
  expect(source.asked).toBeLessThan(20);
});

test("an archive whose source fails does not end as if it were whole", async () => {
  async function* failing() {
    yield { name: "first", content: "text" };
    throw new Error("The database is down.");
  }
  await expect(readArchive(toArchive(failing()))).rejects.toThrow("The database is down.");
});
