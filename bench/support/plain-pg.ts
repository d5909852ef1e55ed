import assert from "node:assert/strict";
import { createHash, randomUUID } from "node:crypto";
import { v7 as newId } from "uuid";
import { chunkText } from "./flood";
import { inParallel, millisecondsFor } from "./measure";

const CLIENTS = 8;
const ROWS_PER_INSERT = 1000;

const COLUMNS = "id, task_id, source_key, payload_digest, payload_json";
const FIXED = {
  organization_id: `'${randomUUID()}'`,
  source: "'stream'",
  event_kind: "'artifact.update'",
  projection_version: 2,
  received_at: "now()",
};
const INSERT = `insert into plain_events (${COLUMNS}, ${Object.keys(FIXED)})`;

/**
 * The baselines of ingestion, in events a second. They write the same rows into a copy of the ledger, with its
 * indexes but no foreign key. They read no stream, project nothing, and get their rows ready made.
 */
export async function plainPg({ pool }) {
  await pool.query(`
    create table plain_events (like task_events including all);
    create table plain_tasks (id uuid primary key, event_count int not null default 0)`);

  async function rate(streams, events, write) {
    const taskIds = Array.from({ length: streams }, () => newId());
    await pool.query("insert into plain_tasks (id) select unnest($1::uuid[])", [taskIds]);
    const [remoteId, connection] = [randomUUID(), newId()];
    const rows = Array.from({ length: events }, (_, at) => {
      const artifact = { artifactId: "out", parts: [{ text: chunkText(at) }] };
      const artifactUpdate = { taskId: remoteId, contextId: remoteId, artifact, append: true };
      const payload = JSON.stringify({ event: { artifactUpdate } });
      const digest = createHash("sha256").update(payload).digest("hex");
      return [newId(), taskIds[at % streams], `${connection}:${at}`, digest, payload];
    });
    const ms = await millisecondsFor(() => write(rows));
    const stored = await pool.query("select count(*)::int from plain_events where task_id = any($1)", [
      taskIds,
    ]);
    assert.equal(stored.rows[0].count, events);
    return (1000 * events) / ms;
  }

  return {
    oneTransactionEach: (streams, events) =>
      rate(streams, events, (rows) =>
        inParallel(events, CLIENTS, async (at) => {
          const [client, row] = [await pool.connect(), rows[at]];
          await client.query("begin");
          await client.query("update plain_tasks set event_count = event_count + 1 where id = $1", [row[1]]);
          await client.query(`${INSERT} values ($1, $2, $3, $4, $5, ${Object.values(FIXED)})`, row);
          await client.query("commit");
          client.release();
        }),
      ),

    bareInsert: (streams, events) =>
      rate(streams, events, async (all) => {
        for (let first = 0; first < events; first += ROWS_PER_INSERT) {
          const rows = all.slice(first, first + ROWS_PER_INSERT);
          await pool.query(
            `${INSERT} select *, ${Object.values(FIXED)}
            from unnest($1::uuid[], $2::uuid[], $3::text[], $4::text[], $5::json[])`,
            rows[0].map((_, column) => rows.map((row) => row[column])),
          );
        }
      }),
  };
}
