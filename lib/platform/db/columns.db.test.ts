import { expect, test } from "vitest";
import { openInProcess } from "@/e2e/support/in-process";
import { columnsOf, db, sql } from ".";

openInProcess({ worker: false });

const NOTHING = { word: null, count: null, content: null };
const ODD = ["", "NULL", "a\nb", '"{,}\\'].map((word, count) => ({ word, count, content: { word } }));

test.each([[[]], [[NOTHING]], [[NOTHING, ...ODD, NOTHING]]])(
  "rows arrive as they were given: %j",
  async (rows) => {
    const given = columnsOf(rows, {
      word: ["text", ({ word }) => word],
      count: ["int", ({ count }) => count],
      content: ["json", ({ content }) => content && JSON.stringify(content)],
    });
    expect(await db().query(sql`select * from ${given}`)).toEqual(rows);
  },
);
