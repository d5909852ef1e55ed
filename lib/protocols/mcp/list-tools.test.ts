import { expect, test } from "vitest";
import { listTools } from "./list-tools";

const namesOf = async (pages) =>
  (
    await listTools(async ({ cursor = 0 }) => ({
      result: { tools: pages[cursor], nextCursor: pages[cursor + 1] && cursor + 1 },
    }))
  ).map(({ definition }) => definition.name);

test("every page counts, and a tool that is listed twice or cannot be read is left out", async () => {
  expect(
    await namesOf([
      [{ name: "a" }, { name: "twice" }, null],
      [],
      [{ name: "twice" }, { name: 5 }, { name: "b" }],
    ]),
  ).toEqual(["a", "b"]);
});

test("a list that is too long, too large or endless is refused", async () => {
  await expect(namesOf([Array(2001).fill({ name: "a" })])).rejects.toThrow("more than 2000 tools");
  await expect(namesOf(Array(3).fill([{ name: "a", description: "x".repeat(6e6) }]))).rejects.toThrow(
    "16 MiB",
  );
  await expect(listTools(async () => ({ result: { tools: [], nextCursor: "again" } }))).rejects.toThrow(
    "more than",
  );
});
