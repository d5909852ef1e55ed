import { mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { openInProcess } from "@/e2e/support/in-process";
import { backdate, newMember } from "@/e2e/support/members";
import { nameObject } from "@/e2e/support/objects";
import { collectObjects, collectUnregisteredObjects } from "@/lib/operations/collection/objects";
import { IS_REFERENCED } from "@/lib/operations/referenced-objects";
import { db, sql, transaction } from "../db";
import { newId, sha256 } from "../ids";
import { LIMITS } from "../limits";
import { getObject, putObject } from "./index";
import { beginRemovals, finishRemoval } from "./removal";

vi.mock("node:fs/promises", async (original) => {
  const actual = await original();
  return { ...actual, writeFile: vi.fn(actual.writeFile), rm: vi.fn(actual.rm) };
});

const BYTES = Buffer.from("region,total\n");
const DIGEST = sha256(BYTES);
const bay = openInProcess({ worker: false });
let acme;
beforeEach(async () => void (acme = (await newMember("admin")).organizationId));
const pathOf = (name = "") => path.join(bay.config.objectDir, acme, name);
const files = () => readdirSync(pathOf()).sort();

test("equal bytes written at the same moment are one object, within their organization", async () => {
  const digests = await Promise.all([1, 2, 3].map(() => putObject(acme, BYTES)));
  expect([...new Set(digests)]).toEqual([DIGEST]);
  expect(files()).toEqual([DIGEST]);
  expect(await getObject(acme, DIGEST)).toEqual(BYTES);
  await expect(getObject(newId(), DIGEST)).rejects.toMatchObject({ code: "object_damaged" });
});

test("an object can be empty or as large as the limit, and no larger", async () => {
  for (const size of [0, LIMITS.objectBytes])
    expect((await getObject(acme, await putObject(acme, Buffer.alloc(size)))).length).toBe(size);
  await expect(putObject(acme, Buffer.alloc(LIMITS.objectBytes + 1))).rejects.toThrow("16 MiB");
  expect(files()).toHaveLength(2);
});

test("a corrupt object is never returned, and storing it again repairs it", async () => {
  await putObject(acme, BYTES);
  writeFileSync(pathOf(DIGEST), "rot");
  await expect(getObject(acme, DIGEST)).rejects.toThrow("corrupt");
  await putObject(acme, BYTES);
  expect(await getObject(acme, DIGEST)).toEqual(BYTES);
});

test("a write that stops half-way never has the object's name, and leaves nothing", async () => {
  let meanwhile;
  writeFile.mockImplementationOnce(async (file) => {
    writeFileSync(file, BYTES.subarray(0, 3));
    meanwhile = files();
    throw new Error("disk full");
  });
  await expect(putObject(acme, BYTES)).rejects.toThrow("disk full");
  expect(meanwhile).not.toContain(DIGEST);
  expect(files()).toEqual([]);
});

describe("collection", () => {
  const endGrace = () => backdate("stored_objects", "check_at", sql`organization_id = ${acme}`);
  const collect = () => endGrace().then(() => collectObjects(acme));
  const begin = () => endGrace().then(() => transaction((tx) => beginRemovals(tx, acme, IS_REFERENCED)));

  const name = (tx, digest = DIGEST) => nameObject(tx, acme, digest);

  test("removes what nothing names once its grace is over, and keeps the rest", async () => {
    await putObject(acme, BYTES);
    const spent = await putObject(acme, Buffer.from("never named"));
    await transaction(name);
    expect(await collectObjects(acme)).toBeGreaterThan(60_000);
    expect(files()).toEqual([DIGEST, spent].sort());
    expect(await collect()).toBeNull();
    expect(files()).toEqual([DIGEST]);
    expect(await db().query(sql`select from stored_objects where digest = ${spent}`)).toEqual([]);
  });

  test("a writer that slept past the grace cannot name an object whose removal has begun, or ended", async () => {
    await putObject(acme, BYTES);
    const [removal] = await begin();
    await expect(transaction(name)).rejects.toMatchObject({ code: "write_expired" });
    await finishRemoval(acme, removal);
    await expect(transaction(name)).rejects.toMatchObject({ code: "write_expired" });
  });

  test("a write that a whole removal overtakes is made again", async () => {
    await putObject(acme, BYTES);
    // A write ends by clearing its draft away.
    rm.mockImplementationOnce(collect);
    await putObject(acme, BYTES);
    await transaction(name);
    expect(files()).toEqual([DIGEST]);
  });

  test("a removal that arrives late takes nothing from a task that has named the object since", async () => {
    await putObject(acme, BYTES);
    const [suspended] = await begin();
    await collect();
    expect(files()).toEqual([]);
    await putObject(acme, BYTES);
    await transaction(name);

    // Even if its process dies right after it.
    rmSync(pathOf(DIGEST));
    expect(await getObject(acme, DIGEST)).toEqual(BYTES);
    await finishRemoval(acme, suspended);
    await collect();
    expect(files()).toContain(DIGEST);

    await db().query(sql`delete from task_objects where organization_id = ${acme}`);
    await collect();
    expect(files()).toEqual([]);
  });

  test("a removal that the store refuses is tried again", async () => {
    await putObject(acme, BYTES);
    rm.mockRejectedValueOnce(new Error("store down"));
    await expect(collect()).rejects.toThrow("store down");
    expect(await collectObjects(acme)).toBeGreaterThan(0);
    expect(await collect()).toBeNull();
    expect(files()).toEqual([]);
  });

  test("finds old drafts and objects from before the register, and leaves what another store wrote", async () => {
    const [old, named, foreign] = ["old", "named", "foreign"].map(sha256);
    const [oldDraft, newDraft] = [1, 2].map(() => `${DIGEST}.${newId()}.tmp`);
    mkdirSync(pathOf(), { recursive: true });
    await putObject(acme, Buffer.from("named"));
    await transaction((tx) => name(tx, named));
    await db().query(sql`delete from stored_objects where organization_id = ${acme}`);
    for (const file of [old, foreign, oldDraft, newDraft, "README"]) writeFileSync(pathOf(file), "");
    for (const file of [old, named, oldDraft, "README"]) utimesSync(pathOf(file), 1, 1);
    await collectUnregisteredObjects(acme, new Date(Date.now() - 60_000));
    expect(files()).toEqual([named, foreign, newDraft, "README"].sort());
  });
});
