import { expect, onTestFinished, test, vi } from "vitest";
import { drain } from "@/e2e/support/drain";
import { openInProcess } from "@/e2e/support/in-process";
import { migrations } from "@/migrations";
import { outageOf } from "../outage";
import { db, prepared, sql, transaction } from ".";

openInProcess({ worker: false, settings: { A2A_DATABASE_CONNECTIONS: "2", A2A_LOG_LEVEL: "silent" } });

test("connections that break, in a transaction or not, leave the pool its places", async () => {
  const cut = (on) => on.query(sql`select pg_terminate_backend(pg_backend_pid())`);
  for (let round = 0; round < 3; round++)
    for (const work of [() => transaction(cut), () => cut(db())])
      expect(outageOf(await work().catch((error) => error))).toMatchObject({ code: "unavailable" });

  const both = () => transaction(() => transaction((tx) => tx.query(sql`select 1 as one`)));
  await drain();
  expect(await both()).toEqual([{ one: 1 }]);
});

test("waiting in vain for a place in the pool is reported as overload", async () => {
  onTestFinished(() => void vi.useRealTimers());
  const third = async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const refused = transaction(async () => null).catch((error) => error);
    await vi.advanceTimersByTimeAsync(10_000);
    vi.useRealTimers();
    return refused;
  };
  const error = await transaction(() => transaction(third));
  expect(outageOf(error)).toMatchObject({
    code: "unavailable",
    message: expect.stringContaining("overloaded"),
  });
});

test("a connection keeps one plan for a marked statement, and none for others", () =>
  transaction(async (tx) => {
    for (const value of [1, 2]) {
      expect(await tx.query(prepared(sql`select ${value}::int as marked`))).toEqual([{ marked: value }]);
      await tx.query(sql`select ${value}::int as plain`);
    }
    const kept = await tx.query(
      sql`select statement from pg_prepared_statements where statement ~ 'marked|plain'`,
    );
    expect(kept).toEqual([
      { statement: `/* prepared for schema ${migrations.length} */ select $1::int as marked` },
    ]);
  }));

test("a kept statement works again after a migration has added a column", async () => {
  const read = () => db().query(prepared(sql`select * from growing`));
  await db().query(sql`create table growing as select 1 as old`);
  expect(await read()).toEqual([{ old: 1 }]);
  await db().query(sql`alter table growing add column added int default 2`);
  await read().catch(() => null);
  expect(await read()).toEqual([{ old: 1, added: 2 }]);
});
