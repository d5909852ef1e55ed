import { type RawBuilder, sql } from "kysely";
import type pg from "pg";
import { sha256 } from "../ids";

const MARK = "/* prepared */";

/**
 * Has each connection plan the statement once. For one that runs all the time and takes longer to plan than to run.
 * It must find its rows by their keys, since one plan serves all values, and have only a few different texts.
 */
export function prepared<T>(statement: RawBuilder<T>): RawBuilder<T> {
  return sql<T>`${sql.raw(MARK)} ${statement}`;
}

/** A pooler may pass each statement to another server process. It gives itself away by making up the process's ID. */
export async function keepPreparedStatements(client: pg.ClientBase): Promise<void> {
  const { rows } = await client.query<{ pid: number }>("select pg_backend_pid() as pid");
  if (rows[0]?.pid !== Reflect.get(client, "processID")) return;
  const query = client.query;
  const named = (text: unknown, ...rest: unknown[]): unknown => {
    const marked = typeof text === "string" && text.startsWith(MARK);
    return Reflect.apply(query, client, [marked ? { name: sha256(text).slice(0, 32), text } : text, ...rest]);
  };
  Object.assign(client, { query: named });
}
