import { allowed } from "@/lib/access";
import type { Actor } from "@/lib/platform/actor";
import { db, prepared, type Sql, sql, transaction, type Tx } from "@/lib/platform/db";
import { LIMITS } from "@/lib/platform/limits";
import type { Loop } from "@/lib/platform/worker";
import type { TaskRef } from "../ledger/entry";
import { taskWithId } from "../selection";
import { readableTexts } from "./readable-text";
import { termsOf } from "./terms";

/** A task is read again after a second, and after another for every so many characters that it had. */
const CHARACTERS_PER_SECOND = 100_000;
/** While it merely goes on running, far more rarely: reading thousands of streams again would cost more than storing them. */
const WHILE_RUNNING_SECONDS = 600;
const CATCH_UP = { tasks: 20, bytes: 300_000 };

/** Ingestion pays only for this, which writes nothing while the row is due soon enough. The caller holds the tasks' locks. */
export async function markUnindexed(tx: Tx, tasks: (TaskRef & { stillRunning: boolean })[]): Promise<void> {
  await tx.query(
    prepared(sql`
    insert into task_search (id, organization_id, available_at)
    select t.id, t.organization_id, due.at
    from unnest(${tasks.map(({ id }) => id)}::uuid[], ${tasks.map(({ organizationId }) => organizationId)}::uuid[],
      ${tasks.map(({ stillRunning }) => (stillRunning ? WHILE_RUNNING_SECONDS : 1))}::int[]) t (id, organization_id, seconds)
    left join task_search search on search.id = t.id, lateral (
      select now() + (seconds + coalesce(search.characters, 0) / ${CHARACTERS_PER_SECOND}) * interval '1 second' as at) due
    where search.available_at is null or search.available_at > due.at order by t.id
    on conflict (id) do update set available_at = excluded.available_at`),
  );
}

/** Only a worker can put a row to rest. `hurry` has one do so now, so that the next search finds less to catch up. */
function indexTasks(ids: string[], moreTitles: Sql, { hurry = false } = {}): Promise<void> {
  return transaction(async (tx) => {
    // Of two that read a task, the later one must write last.
    await tx.query(sql`
      select pg_advisory_xact_lock(hashtextextended('search ' || id, 0)) from unnest(${ids.toSorted()}::uuid[]) id`);
    const texts = await readableTexts(tx, ids, moreTitles);
    const rows = texts.map(({ id, text }) => ({ id, words: firstTerms(text), size: text.length }));
    // Ingestion writes these rows in the same order, so the two cannot deadlock.
    await tx.query(sql`
      with locked as (select id from task_search where id = any(${ids}::uuid[]) order by id for no key update)
      update task_search s set terms = array_to_tsvector(words), characters = size,
        (agent_id, terminal_at) = (select agent_id, terminal_at from tasks where id = s.id),
        available_at = case when ${hurry} and available_at > now() then now() else available_at end
      from json_to_recordset(${JSON.stringify(rows)}::text::json) read (id uuid, words text[], size int)
      where s.id = read.id and s.id = any(array(table locked))`);
  });
}

/** As many as a tsvector holds, which needs four bytes more for each. */
function firstTerms(text: string): string[] {
  const terms = new Set<string>();
  let bytes = 0;
  for (const term of termsOf(text)) {
    if (terms.has(term)) continue;
    bytes += Buffer.byteLength(term) + 4;
    if (bytes > LIMITS.searchTermBytes) break;
    terms.add(term);
  }
  return [...terms];
}

export const indexLoop = (moreTitles: Sql): Loop<{ id: string }> => ({
  queue: { table: "task_search" },
  atOnce: 4,
  async run({ id }) {
    // Waits for a writer that found the row still due, and so will not wake it.
    await transaction((tx) => tx.query(sql`select from tasks where id = ${id} for share`));
    await indexTasks([id], moreTitles);
    return "done";
  },
});

const catchingUp = new WeakMap<Actor, Promise<void>>();

/**
 * So that a search finds what its author has just seen, without waiting for a worker. An actor is made anew for each
 * request, so a page's list and its counts share one run, and no later request joins a run that began too early for it.
 */
export function catchUpIndex(actor: Actor, moreTitles: Sql): Promise<void> {
  const run = catchingUp.get(actor) ?? indexLatest(actor, moreTitles).finally(() => catchingUp.delete(actor));
  catchingUp.set(actor, run);
  return run;
}

async function indexLatest(actor: Actor, moreTitles: Sql): Promise<void> {
  const bytesIn = (table: string): Sql => sql`(
    select coalesce(sum(bytes), 0) from ${sql.table(table)} where task_id = latest.id)`;
  const behind = await db().query(sql<{ id: string }>`
    with latest as materialized (
      select t.id from task_search s, lateral ${taskWithId("s.id")} t
      where coalesce(s.lease_until, s.available_at) between '-infinity' and (select 'infinity'::timestamptz)
        and s.characters < ${CHARACTERS_PER_SECOND} and ${allowed(actor, "read", { task: "t" })}
      order by t.updated_at desc limit ${CATCH_UP.tasks})
    select id from latest where ${bytesIn("message_projections")} + ${bytesIn("artifact_segments")} < ${CATCH_UP.bytes}`);
  const ids = behind.map(({ id }) => id);
  if (ids.length > 0) await indexTasks(ids, moreTitles, { hurry: true });
}
