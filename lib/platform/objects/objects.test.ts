import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { sha256 } from "../ids";
import { LIMITS } from "../limits";
import { getObject, putObject } from "./index";
import { setRuntime } from "../runtime";

vi.mock("node:fs/promises", async (original) => {
  const actual = await original();
  return { ...actual, writeFile: vi.fn(actual.writeFile) };
});

const BYTES = Buffer.from("region,total\n");
let objectDir;
beforeEach(() => {
  objectDir = mkdtempSync(path.join(tmpdir(), "taskbay-objects-"));
  setRuntime({ config: { objectDir } });
});
afterEach(() => rmSync(objectDir, { recursive: true }));
const files = () => readdirSync(path.join(objectDir, "acme"));

test("equal bytes written at the same moment are one object, within their organization", async () => {
  const digests = await Promise.all([1, 2, 3].map(() => putObject("acme", BYTES)));
  expect([...new Set(digests)]).toEqual([sha256(BYTES)]);
  expect(files()).toEqual([sha256(BYTES)]);
  expect(await getObject("acme", digests[0])).toEqual(BYTES);
  await expect(getObject("other", digests[0])).rejects.toMatchObject({ code: "object_damaged" });
});

test("an object can be empty or as large as the limit, and no larger", async () => {
  for (const size of [0, LIMITS.objectBytes])
    expect((await getObject("acme", await putObject("acme", Buffer.alloc(size)))).length).toBe(size);
  await expect(putObject("acme", Buffer.alloc(LIMITS.objectBytes + 1))).rejects.toThrow("16 MiB");
  expect(files()).toHaveLength(2);
});

test("a corrupt object is never returned, and storing it again repairs it", async () => {
  const digest = await putObject("acme", BYTES);
  writeFileSync(path.join(objectDir, "acme", digest), "rot");
  await expect(getObject("acme", digest)).rejects.toThrow("corrupt");
  await putObject("acme", BYTES);
  expect(await getObject("acme", digest)).toEqual(BYTES);
});

test("a write that stops half-way never has the object's name, and leaves nothing", async () => {
  let meanwhile;
  writeFile.mockImplementationOnce(async (file) => {
    writeFileSync(file, BYTES.subarray(0, 3));
    meanwhile = files();
    throw new Error("disk full");
  });
  await expect(putObject("acme", BYTES)).rejects.toThrow("disk full");
  expect(meanwhile).not.toContain(sha256(BYTES));
  expect(files()).toEqual([]);
});
