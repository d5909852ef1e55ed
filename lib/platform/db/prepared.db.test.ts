import { expect, test } from "vitest";
import { openInProcess } from "@/e2e/support/in-process";
import { onPostgres } from "@/e2e/support/store";
import { db, prepared, sql } from ".";

if (onPostgres) openInProcess({ worker: false, settings: { A2A_LOG_LEVEL: "silent" } });

test.runIf(onPostgres)("a kept statement works again after a migration has added a column", async () => {
  const read = () => db().query(prepared(sql`select * from growing`));
  await db().query(sql`create table growing as select 1 as old`);
  expect(await read()).toEqual([{ old: 1 }]);
  await db().query(sql`alter table growing add column added int default 2`);
  await read().catch(() => null);
  expect(await read()).toEqual([{ old: 1, added: 2 }]);
});
