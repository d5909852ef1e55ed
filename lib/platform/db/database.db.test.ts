import { expect, test } from "vitest";
import { openInProcess } from "@/e2e/support/in-process";
import { onPostgres } from "@/e2e/support/store";
import { outageOf } from "../outage";
import { db, sql, transaction } from ".";

if (onPostgres)
  openInProcess({ worker: false, settings: { A2A_DATABASE_CONNECTIONS: "2", A2A_LOG_LEVEL: "silent" } });

test.runIf(onPostgres)(
  "connections that break, in a transaction or not, leave the pool its places",
  async () => {
    const cut = (on) => on.query(sql`select pg_terminate_backend(pg_backend_pid())`);
    for (let round = 0; round < 3; round++)
      for (const work of [() => transaction(cut), () => cut(db())])
        expect(outageOf(await work().catch((error) => error))).toMatchObject({ code: "unavailable" });

    const both = () => transaction(() => transaction((tx) => tx.query(sql`select 1 as one`)));
    await expect.poll(both).toEqual([{ one: 1 }]);
  },
);
