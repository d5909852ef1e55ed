import { db, type Sql, sql } from "@/lib/platform/db";
import { orSilence } from "@/lib/platform/deadline";
import { TaskbayError } from "@/lib/platform/errors";

const PATIENCE_MS = 3000;

/** Whoever probes has a timeout of their own, and learns more from a 503 than from silence. */
export async function askPromptly<T>(statement: Sql<T>): Promise<T[]> {
  let cause: unknown;
  try {
    const rows = await orSilence(db().query(statement), PATIENCE_MS);
    if (rows) return rows;
  } catch (error) {
    cause = error;
  }
  throw new TaskbayError("unavailable", "The database does not answer.", { cause });
}

/**
 * A schema that a newer release has migrated does not count against it. Otherwise the first process of a rolling
 * upgrade would take all the others out of service at once.
 */
export async function readiness(): Promise<Response> {
  await askPromptly(sql`select 1`);
  return Response.json({ status: "ok" }, { headers: { "cache-control": "no-store" } });
}
