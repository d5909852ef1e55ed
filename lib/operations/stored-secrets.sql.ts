import { type Db, sql } from "@/lib/platform/db";
import { isTaskbayTable } from "./backup/catalogue.sql";

/** The tables that hold encrypted secrets, which are those with these two columns. */
export async function secretTables(db: Db): Promise<string[]> {
  const tables = await db.query(sql<{ name: string }>`
    select table_name::text as name from information_schema.columns
    where table_schema = current_schema() and column_name in ('ciphertext', 'key_id')
    group by table_name having count(*) = 2`);
  return tables.map(({ name }) => name);
}

/** How many secrets in Taskbay's own tables each vault key has encrypted. */
export async function countSecretsByKey(db: Db): Promise<{ keyId: string; count: number }[]> {
  const ours = (await secretTables(db)).filter((name) => isTaskbayTable({ name }));
  const selects = ours.map((name) => sql`select key_id from ${sql.table(name)}`);
  if (selects.length === 0) return [];
  return db.query(sql`
    select key_id, count(*)::int from (${sql.join(selects, sql` union all `)}) secrets
    where key_id is not null group by key_id order by key_id`);
}
