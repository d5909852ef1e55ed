import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { newStore } from "@/e2e/support/store";
import { readConfig } from "@/lib/platform/config";
import { db, sql } from "@/lib/platform/db";
import { withConnection } from "./open";

test("closing lets a statement finish whose connection is still being made", async () => {
  let answers;
  await withConnection(readConfig(await newStore()), async () => {
    // The pool has one connection so far.
    answers = Promise.all([1, 2].map((value) => db().query(sql`select ${value}::int as value`)));
    await setImmediate();
  });
  expect(await answers).toEqual([[{ value: 1 }], [{ value: 2 }]]);
});
