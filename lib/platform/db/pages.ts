import { z } from "zod";
import { shortText } from "../input";
import { type Page, type PageQuery, readCursor, toPage } from "../paging";
import { db, type Sql, sql } from "./index";

/** A time as the API writes it, so that a row can be its own view. */
export function iso(column: string): Sql {
  return sql`to_char(${sql.ref(column)} at time zone 'utc', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
}

export async function newestFirst<T extends { id: string }>(
  rows: Sql<T>,
  { limit, cursor }: PageQuery,
): Promise<Page<T>> {
  const before = readCursor(z.uuid(), cursor);
  const found = await db().query(sql<T>`
    select * from (${rows}) r where ${before ? sql`id < ${before}` : sql`true`}
    order by id desc limit ${limit + 1}`);
  return toPage(found, limit, ({ id }) => id);
}

export async function byName<T extends { id: string; name: string }>(
  rows: Sql<T>,
  { limit, cursor }: PageQuery,
): Promise<Page<T>> {
  const after = readCursor(z.tuple([shortText(500), z.uuid()]), cursor);
  const found = await db().query(sql<T>`
    select * from (${rows}) r
    where ${after ? sql`(lower(name), id) > (lower(${after[0]}), ${after[1]})` : sql`true`}
    order by lower(name), id limit ${limit + 1}`);
  return toPage(found, limit, ({ name, id }) => [name, id]);
}

/** No limit, but one that the planner cannot know: it then reads an index in order, and sorts nothing. */
export const UNKNOWN_LIMIT = sql`limit (select null::int)`;
