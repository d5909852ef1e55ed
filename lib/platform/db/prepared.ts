import { type RawBuilder, sql } from "kysely";
import type pg from "pg";
import { systemCodeOf } from "../errors";
import { sha256 } from "../ids";
import { runtime } from "../runtime";

/** The comment goes on to count the migrations that this release knows. lib/operations/store/fence.ts says why. */
const MARK = "/* prepared for schema";

/** PostgreSQL's code for a kept statement whose columns a migration has changed. It would fail for ever. */
const OUTDATED = "0A000";
/** Part of every statement's name, so that raising it has all connections prepare them anew. */
let generation = 0;

function noteOutdated(error: unknown): never {
  if (systemCodeOf(error) === OUTDATED) generation++;
  throw error;
}

/**
 * Has each connection plan the statement once. For one that runs all the time and takes longer to plan than to run.
 * It must find its rows by their keys, since one plan serves all values, and have only a few different texts.
 */
export function prepared<T>(statement: RawBuilder<T>): RawBuilder<T> {
  const known = runtime().database.orm.config.get("migrations").migrationsList?.length ?? 0;
  return sql<T>`${sql.raw(`${MARK} ${known} */`)} ${statement}`;
}

/** A pooler may pass each statement to another server process. It gives itself away by making up the process's ID. */
export async function keepPreparedStatements(client: pg.ClientBase): Promise<void> {
  const { rows } = await client.query<{ pid: number }>("select pg_backend_pid() as pid");
  if (rows[0]?.pid !== Reflect.get(client, "processID")) return;
  const query = client.query;
  const named = (text: unknown, ...rest: unknown[]): unknown => {
    if (typeof text !== "string" || !text.startsWith(MARK))
      return Reflect.apply(query, client, [text, ...rest]);
    const name = `${generation}/${sha256(text).slice(0, 32)}`;
    return Reflect.apply(query, client, [{ name, text }, ...rest]).catch(noteOutdated);
  };
  Object.assign(client, { query: named });
}
