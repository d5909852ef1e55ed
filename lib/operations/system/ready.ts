import { activity, dbOutsidePool, sql } from "@/lib/platform/db";
import { nullIfSlowerThan } from "@/lib/platform/deadline";
import { TaskbayError } from "@/lib/platform/errors";
import { runtime } from "@/lib/platform/runtime";
import { singleton } from "@/lib/platform/singleton";

const PROBE_TIMEOUT_MS = 3000;
/** The end of the wait. A process that was busy throughout then still gets to read an answer that has arrived. */
const GRACE_MS = 500;

const probe = singleton<{ current: Promise<unknown[]> | null }>("readiness", () => ({ current: null }));

/** Throws `unavailable` after `ms`: a probe has a timeout of its own, and learns more from a 503 than from none. */
export async function queryWithin<T>(ms: number, query: () => Promise<T[]>): Promise<T[]> {
  let cause: unknown;
  try {
    const asked = query();
    const rows = (await nullIfSlowerThan(asked, ms - GRACE_MS)) ?? (await nullIfSlowerThan(asked, GRACE_MS));
    if (rows) return rows;
  } catch (error) {
    cause = error;
  }
  throw new TaskbayError("unavailable", "The database does not answer.", { cause });
}

/** Busy is not down: an answer to any statement will do. However many ask, only one statement of theirs is under way. */
function askDatabase(): Promise<unknown[]> {
  const own = (probe.current ??= dbOutsidePool()
    .query(sql`select 1`)
    .finally(() => (probe.current = null)));
  return new Promise((resolve, reject) => {
    const answered = (): void => resolve([]);
    activity.once("answer", answered);
    own.then(resolve, reject).finally(() => activity.off("answer", answered));
  });
}

export async function readiness(): Promise<Response> {
  const { config, database } = runtime();
  // PGlite fails at once when it is down. While it is silent, this process is at work on a statement.
  await queryWithin(database.embedded ? config.statementMs : PROBE_TIMEOUT_MS, askDatabase);
  return Response.json({ status: "ok" }, { headers: { "cache-control": "no-store" } });
}
