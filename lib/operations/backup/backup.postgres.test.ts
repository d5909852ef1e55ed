import { expect, test } from "vitest";
import { entriesOf, QUIET, scratchFiles } from "@/e2e/support/backup";
import { eventually } from "@/e2e/support/eventually";
import { execute } from "@/e2e/support/postgres";
import { configOf, FIXTURE, opened } from "@/e2e/support/released-store";
import { newStore } from "@/e2e/support/store";
import { db, sql, transaction } from "@/lib/platform/db";
import { backUp, writeBackup } from "./back-up";
import { restore } from "./restore";

const newFile = scratchFiles();

test("a backup waits for a collection before its snapshot, and leaves out what is written later", async () => {
  const config = configOf(await newStore());
  await restore(config, FIXTURE, QUIET);
  await opened(config, async () => {
    const copy = newFile();
    let writing;
    await transaction(async (collection) => {
      await collection.query(sql`select pg_advisory_xact_lock(hashtext('taskbay:objects'))`);
      // Holds the backup up between its snapshot and a late table.
      const late = await new Promise((resolve) => {
        void transaction(async (tx) => {
          await tx.query(sql`lock table users`);
          await new Promise((release) => resolve({ tx, release }));
        });
      });
      writing = writeBackup(copy, QUIET);
      const waitsFor = (kind) =>
        eventually(async () => {
          const waiting = await db().query(sql`
              select from pg_stat_activity where datname = current_database() and wait_event = ${kind}`);
          expect(waiting).toHaveLength(1);
        });
      await waitsFor("advisory");
      await collection.query(sql`update teams set name = 'Collected'`);
      collection.afterCommit(async () => {
        await waitsFor("relation");
        await late.tx.query(sql`update teams set name = 'Too late'`);
        late.release();
      });
    });
    await writing;
    const teams = (await entriesOf(copy)).find(({ name }) => name.startsWith("rows/teams/"));
    expect(teams.bytes.toString()).toContain("Collected");
  });
});

test("another program's table is neither copied nor touched", async () => {
  const settings = await newStore();
  await execute(settings.A2A_DATABASE_URL, "create table theirs as select 1 as n");
  await restore(configOf(settings), FIXTURE, QUIET);
  expect((await execute(settings.A2A_DATABASE_URL, "table theirs")).rows).toEqual([{ n: 1 }]);
  expect((await backUp(configOf(settings), newFile(), QUIET)).leftOut).toEqual(["theirs"]);
});
