import { type Db, type Sql, sql, type Tx } from "@/lib/platform/db";
import { MiB } from "@/lib/platform/limits";
import { listForeignKeys, type Table } from "./catalogue.sql";

/** Values travel as the database's own text, so nothing is rounded or reordered on the way through JavaScript. */

const FETCH_ROWS = 500;
const SHORT_ROW_BYTES = 16 * 1024;
const CHUNK_BYTES = 2 * MiB;

/** For this transaction: no limit on its time, and one way to write values, whatever the server's settings. */
export async function applyBackupSettings(db: Db): Promise<void> {
  await db.query(sql`
    select set_config(name, value, true)
    from (values ('statement_timeout', '0'), ('idle_in_transaction_session_timeout', '0'), ('transaction_timeout', '0'),
      ('TimeZone', 'UTC'), ('DateStyle', 'ISO'), ('IntervalStyle', 'postgres'), ('extra_float_digits', '3')) wanted (name, value)
    where current_setting(name, true) is not null`);
}

/** A query's rows, some at a time. It must be read to its end before another is opened. */
export async function* batchesOf<T>(db: Db, query: Sql<T>): AsyncGenerator<T[]> {
  await db.query(sql`declare backup no scroll cursor for ${query}`);
  for (let more = true; more;) {
    const rows = await db.query(sql<T>`fetch ${sql.lit(FETCH_ROWS)} from backup`);
    more = rows.length === FETCH_ROWS;
    yield rows;
  }
  await db.query(sql`close backup`);
}

export async function countRows(db: Db, { name }: Table): Promise<number> {
  return (await db.queryOne(sql<{ count: number }>`select count(*) from ${sql.table(name)}`)).count;
}

/** A table's lines, in chunks. One row can hold many megabytes, so long ones are left out of a batch and fetched alone. */
export async function* dumpRows(db: Db, { name, columns }: Table): AsyncGenerator<string[]> {
  const values = columns.map((column) => sql`${sql.id(column.name)}::text`);
  const lines = sql<{ line: string }>`
    select ctid::text as place, array_to_json(array[${sql.join(values)}])::text as line from ${sql.table(name)}`;
  const short = sql<{ place: string; line: string | null }>`
    select place, case when octet_length(line) <= ${sql.lit(SHORT_ROW_BYTES)} then line end as line
    from (${lines} offset 0) lines`;
  const long = async (place: string): Promise<string> =>
    (await db.queryOne(sql<{ line: string }>`${lines} where ctid = ${place}::text::tid`)).line;

  let chunk: string[] = [];
  let length = 0;
  for await (const batch of batchesOf(db, short)) {
    for (const row of batch) {
      const line = row.line ?? (await long(row.place));
      chunk.push(line);
      length += line.length;
      if (length < CHUNK_BYTES) continue;
      yield chunk;
      [chunk, length] = [[], 0];
    }
  }
  if (chunk.length > 0) yield chunk;
}

/** `columns` are in the order of the lines' values. */
export async function loadRows(tx: Tx, { name, columns }: Table, lines: string): Promise<void> {
  const values = columns.map(({ type }, at) => sql`(cells ->> ${sql.lit(at)})::${sql.raw(type)}`);
  await tx.query(sql`
    insert into ${sql.table(name)} (${sql.join(columns.map((column) => sql.id(column.name)))}) overriding system value
    select ${sql.join(values)}
    from (select line::jsonb as cells from string_to_table(${lines}::text, e'\n') line where line <> '' offset 0) lines`);
}

export const tableNamesSql = (tables: Table[]): Sql => sql.join(tables.map(({ name }) => sql.table(name)));

/**
 * Empties the tables and runs `fill` with their triggers and foreign keys off, which takes their owner and no
 * superuser. Putting a key back checks it against all the rows at once.
 */
export async function replaceAllRows(tx: Tx, tables: Table[], fill: () => Promise<void>): Promise<void> {
  const keys = await listForeignKeys(tx, tables);
  for (const { table, name } of keys)
    await tx.query(sql`alter table ${sql.table(table)} drop constraint ${sql.id(name)}`);
  for (const { name } of tables) await tx.query(sql`alter table ${sql.table(name)} disable trigger user`);
  await tx.query(sql`truncate ${tableNamesSql(tables)} restart identity`);
  await fill();
  for (const { name } of tables) await tx.query(sql`alter table ${sql.table(name)} enable trigger user`);
  for (const { table, name, text } of keys)
    await tx.query(sql`alter table ${sql.table(table)} add constraint ${sql.id(name)} ${sql.raw(text)}`);
}
