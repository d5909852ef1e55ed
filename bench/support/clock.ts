import { execute } from "../../e2e/support/postgres";

/** Makes PostgreSQL note when each transaction commits. Call it before anything connects. */
export async function noteCommitTimes({ cluster }) {
  await execute(`${cluster.url}/postgres`, "alter system set track_commit_timestamp = on");
  await cluster.halt("fast");
  await cluster.resume();
}

/** SQL: when the row was committed, in milliseconds. PostgreSQL reads its clock just before it flushes the log. */
export const COMMITTED_AT = "(extract(epoch from pg_xact_commit_timestamp(xmin)) * 1000)::float8";

/** What to add to `performance.now()` to get the database's clock, from the quickest of some round trips. */
export async function clockOffset({ pool }) {
  let best = { trip: Infinity };
  for (let count = 0; count < 30; count++) {
    const sent = performance.now();
    const { rows } = await pool.query("select (extract(epoch from clock_timestamp()) * 1000)::float8 as ms");
    const trip = performance.now() - sent;
    if (trip < best.trip) best = { trip, offset: rows[0].ms - sent - trip / 2 };
  }
  return best.offset;
}
