import { type Db, sql } from "@/lib/platform/db";
import { MIGRATIONS_TABLE } from "@/lib/platform/db/database";
import { schema } from "../schema";
import type { Header } from "./format";

/** Reads tables, columns and keys from PostgreSQL's catalog, so that no list of tables or columns has to be kept. */

export interface Table {
  name: string;
  columns: { name: string; type: string }[];
}

const IN_SCHEMA = sql`c.relnamespace = (select oid from pg_namespace where nspname = current_schema())`;

export function listTables(db: Db): Promise<Table[]> {
  return db.query(sql`
    select c.relname::text as name, (
      select json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod)) order by attnum)
      from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped and attgenerated = '') as columns
    from pg_class c where ${IN_SCHEMA} and c.relkind = 'r' and c.relname <> ${MIGRATIONS_TABLE} order by c.relname`);
}

/** The database may hold tables of an extension or of another program, which are neither copied nor touched. */
export function isTaskbayTable({ name }: Pick<Table, "name">): boolean {
  return schema.entities.some(({ meta }) => meta.tableName === name);
}

export const tableNamesOf = (named: { name: string }[]): string[] => named.map(({ name }) => name);

/** Empty where there is no store. Unlike the ORM's migrator, it creates nothing. */
export async function appliedMigrations(db: Db): Promise<string[]> {
  if (!(await db.hasRows(sql`select where to_regclass(${MIGRATIONS_TABLE}) is not null`))) return [];
  return tableNamesOf(
    await db.query(sql<{ name: string }>`select name from ${sql.table(MIGRATIONS_TABLE)} order by id`),
  );
}

export function unknownMigration(names: string[]): string | undefined {
  return names.find((name, at) => schema.migrations[at]?.name !== name);
}

/** The sequences that have given out a value. A sequence ignores snapshots, so each is at or past the rows that were read. */
export function usedSequences(db: Db, tables: Table[]): Promise<Header["sequences"]> {
  return db.query(sql`
    select c.relname::text as name, pg_sequence_last_value(c.oid)::text as last_value
    from pg_class c join pg_depend d on d.objid = c.oid and d.classid = 'pg_class'::regclass
    where c.relkind = 'S' and d.refobjid = any(${tableNamesOf(tables)}::text[]::regclass[])
      and case c.relkind when 'S' then pg_sequence_last_value(c.oid) is not null end
    order by c.relname`);
}

export function listForeignKeys(
  db: Db,
  tables: Table[],
): Promise<{ table: string; name: string; text: string }[]> {
  return db.query(sql`
    select c.relname::text as "table", k.conname::text as name, pg_get_constraintdef(k.oid) as text
    from pg_constraint k join pg_class c on c.oid = k.conrelid
    where k.contype = 'f' and c.oid = any(${tableNamesOf(tables)}::text[]::regclass[]) order by k.oid`);
}
