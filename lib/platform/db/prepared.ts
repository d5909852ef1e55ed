import type pg from "pg";
import { systemCodeOf } from "../errors";
import { sha256 } from "../ids";

/** The comment goes on to count the migrations that this release knows. lib/operations/store/fence.ts says why. */
export const PREPARED_MARK = "/* prepared for schema";

/** PostgreSQL's code for a kept statement whose columns a migration has changed. It would fail for ever. */
const OUTDATED = "0A000";
/** Part of every statement's name, so that raising it has all connections prepare them anew. */
let generation = 0;

function noteOutdated(error: unknown): never {
  if (systemCodeOf(error) === OUTDATED) generation++;
  throw error;
}

/** A pooler may pass each statement to another server process. It gives itself away by making up the process's ID. */
export async function keepPreparedStatements(client: pg.ClientBase): Promise<void> {
  const { rows } = await client.query<{ pid: number }>("select pg_backend_pid() as pid");
  if (rows[0]?.pid !== Reflect.get(client, "processID")) return;
  const query = client.query;
  const named = (text: unknown, ...rest: unknown[]): unknown => {
    if (typeof text !== "string" || !text.startsWith(PREPARED_MARK))
      return Reflect.apply(query, client, [text, ...rest]);
    const name = `${generation}/${sha256(text).slice(0, 32)}`;
    return Reflect.apply(query, client, [{ name, text }, ...rest]).catch(noteOutdated);
  };
  Object.assign(client, { query: named });
}
