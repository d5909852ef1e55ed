import type { Db, Sql } from "@/lib/platform/db";
import { notFound } from "@/lib/platform/errors";
import { isId } from "@/lib/platform/ids";

/** The row that `statement` finds for `id`. What is hidden, what is missing and a malformed ID all get one answer. */
export async function findById<T>(db: Db, thing: string, id: string, statement: Sql<T>): Promise<T> {
  const [row] = isId(id) ? await db.query(statement) : [];
  if (!row) throw notFound(thing);
  return row;
}
