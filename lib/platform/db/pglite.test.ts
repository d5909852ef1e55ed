import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { Organization } from "@/lib/access/entities";
import { openTaskbay } from "@/lib/operations/open";
import { readConfig } from "../config";
import { lockDirectory } from "../directory-lock";
import { db, prepared, sql, transaction } from ".";
import { openPglite } from "./pglite";

const scratch = fs.mkdtempSync(path.join(tmpdir(), "taskbay-pglite-"));
const dataDir = path.join(scratch, "data");
let taskbay;

beforeAll(async () => {
  // What a kill during the first start leaves behind.
  fs.mkdirSync(path.join(dataDir, "pglite.new", "base"), { recursive: true });
  fs.writeFileSync(path.join(dataDir, "pglite.new", "PG_VERSION"), "18\n");
  taskbay = await openTaskbay(readConfig({ A2A_DATA_DIR: dataDir }));
  await db().query(sql`create table notes (text text)`);
});
afterAll(async () => {
  await taskbay?.close();
  fs.rmSync(scratch, { recursive: true });
});

test("a half-initialized directory is made again", async () => {
  expect(await db().em.count(Organization)).toBe(1);
  expect(fs.readdirSync(dataDir).sort()).toEqual(["lock", "objects", "pglite", "stamp"]);
});

test("a commit syncs the write-ahead log before it returns", async () => {
  const synced = [];
  const { fsyncSync } = fs;
  const spy = vi.spyOn(fs, "fsyncSync").mockImplementation((descriptor) => {
    synced.push(fs.fstatSync(descriptor).ino);
    fsyncSync(descriptor);
  });
  onTestFinished(() => spy.mockRestore());
  await transaction(async (tx) => {
    await tx.query(sql`insert into notes values ('kept')`);
    synced.length = 0;
  });
  const atCommit = [...synced];
  const [{ name }] = await db().query(sql`select pg_walfile_name(pg_current_wal_lsn()) as name`);
  expect(atCommit).toContain(fs.statSync(path.join(dataDir, "pglite", "pg_wal", name)).ino);
});

test("thousands of SQL errors do no harm", async () => {
  let failures = 0;
  for (let count = 0; count < 4000; count++)
    await db()
      .query(sql`select 1 / ${0}::int`)
      .catch(({ code }) => code === "22012" && failures++);
  expect(failures).toBe(4000);
  expect(await db().query(sql`select count(*) as rows from organizations`)).toEqual([{ rows: 1 }]);
});

test.each([
  ["transactions", () => transaction(async () => null)],
  ["statements", () => db().query(sql`select 1`)],
  ["reads through the ORM", () => db().em.count(Organization)],
  ["statements of one transaction", (tx) => tx.query(sql`select 1`), transaction],
])("a run of %s lets timers fire", async (_name, step, within = (run) => run()) => {
  const fired = await within(async (tx) => {
    let done = false;
    setTimeout(() => (done = true), 1);
    for (let count = 0; count < 2000 && !done; count++) await step(tx);
    return done;
  });
  expect(fired).toBe(true);
});

test("a statement from elsewhere waits for an open transaction instead of joining it", async () => {
  let other;
  await transaction(async (tx) => {
    other = db().query(sql`insert into notes values ('elsewhere')`);
    for (let count = 0; count < 5; count++) await tx.query(sql`select 1`);
    throw new Error("rolled back");
  }).catch(() => null);
  await other;
  expect(await db().query(sql`select from notes where text = 'elsewhere'`)).toHaveLength(1);
});

test("a marked statement is kept, through its own failures too, and no other is", async () => {
  const divide = (by) => db().query(prepared(sql`select 6 / ${by}::int as marked`));
  expect(await divide(2)).toEqual([{ marked: 3 }]);
  await expect(divide(0)).rejects.toMatchObject({ code: "22012" });
  await expect(db().query(prepared(sql`select marked from nowhere`))).rejects.toMatchObject({
    code: "42P01",
  });
  await db().query(sql`select ${1}::int as plain`);
  expect(await divide(3)).toEqual([{ marked: 2 }]);
  expect(
    await db().query(sql`
      select statement, generic_plans + custom_plans > 1 as reused
      from pg_prepared_statements where statement ~ 'as (marked|plain)'`),
  ).toEqual([{ statement: expect.stringContaining("as marked"), reused: true }]);
});

test("a kept statement returns the column that a migration has added", async () => {
  const read = () => db().query(prepared(sql`select * from growing`));
  await db().query(sql`create table growing as select 1 as old`);
  expect(await read()).toEqual([{ old: 1 }]);
  await db().query(sql`alter table growing add column added int default 2`);
  expect(await read()).toEqual([{ old: 1, added: 2 }]);
});

test("a statement that its transaction's failure overtakes does not run", async () => {
  const write = (tx) => tx.query(sql`insert into notes values ('late')`);
  let late;
  await transaction(async (tx) => {
    late = write(tx).catch(() => null);
    throw new Error("rolled back");
  }).catch(() => null);
  await late;
  expect(await db().query(sql`select from notes where text = 'late'`)).toEqual([]);
});

test("a directory that is open is not opened again", async () => {
  await expect(openPglite(dataDir)).rejects.toThrow("in use by another Taskbay process");
});

test("a directory of another PostgreSQL major is refused, left as it is and unlocked", async () => {
  const older = path.join(scratch, "older");
  fs.mkdirSync(path.join(older, "pglite"), { recursive: true });
  fs.writeFileSync(path.join(older, "pglite", "PG_VERSION"), "17\n");
  await expect(openPglite(older)).rejects.toThrow("written by PostgreSQL 17");
  expect(fs.readdirSync(path.join(older, "pglite"))).toEqual(["PG_VERSION"]);
  await (
    await lockDirectory(older)
  )();
});

test("of those that ask for a directory at the same moment, exactly one gets it", async () => {
  const results = await Promise.allSettled([1, 2, 3].map(() => lockDirectory(path.join(scratch, "raced"))));
  const winners = results.filter(({ status }) => status === "fulfilled");
  expect(winners).toHaveLength(1);
  await winners[0].value();
});

test("when its log cannot be written the database stops, and comes back with every commit and nothing else", async () => {
  const note = (text) => transaction((tx) => tx.query(sql`insert into notes values (${text})`));
  await note("before");
  const full = vi.spyOn(fs, "writeSync").mockImplementation(() => {
    throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
  });
  const refused = await Promise.allSettled([note("during"), note("behind it")]).finally(() =>
    full.mockRestore(),
  );
  expect(refused).toMatchObject([{ reason: { code: "unavailable" } }, { reason: { code: "unavailable" } }]);

  await note("after");
  const kept = await db().query(sql`select text from notes where text not in ('kept', 'elsewhere')`);
  expect(kept).toEqual([{ text: "before" }, { text: "after" }]);
});
