import { db, sql } from "@/lib/platform/db";
import { orSilence } from "@/lib/platform/deadline";
import { TaskbayError } from "@/lib/platform/errors";

const PATIENCE_MS = 3000;

/** Whoever probes has a timeout of their own, and learns more from a 503 than from silence. */
export async function promptly<T>(ms: number, query: () => Promise<T[]>): Promise<T[]> {
  let cause: unknown;
  try {
    const rows = await orSilence(query(), ms);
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
  await promptly(PATIENCE_MS, () => db().query(sql`select 1`));
  return Response.json({ status: "ok" }, { headers: { "cache-control": "no-store" } });
}
