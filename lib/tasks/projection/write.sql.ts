import type { Part } from "@/lib/model/parts";
import { isFinished, isRunning } from "@/lib/model/states";
import { columnsOf, only, prepared, rowsLike, type Sql, sql, type Tx } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { LIMITS } from "@/lib/platform/limits";
import type { TaskRef } from "../ledger/entry";
import { markUnindexed } from "../search/index-task";
import { appendParts } from "./append-parts";
import { holdOf, waitOf } from "./projection";
import type { ProjectionUpdate } from "./update";
import { writeMessages } from "./write-messages.sql";

/** The hot path: each statement here serves every task of a batch. The caller holds the tasks' row locks. */

/** A task stays on its projection's version until it is rebuilt, since a revision holds only what is new. */
type Versioned = TaskRef & { projectionVersion: number };

export interface TaskWrite {
  task: Versioned & { version: number; eventCount: number; lastSnapshotKey: string | null };
  revision: ProjectionUpdate;
}

const keyOf = ({ id, organizationId, projectionVersion }: Versioned): object => ({
  organization_id: organizationId,
  task_id: id,
  projection_version: projectionVersion,
});

export async function writeUpdates(tx: Tx, writes: TaskWrite[]): Promise<void> {
  await writeCounters(
    tx,
    writes.filter(({ revision }) => revision.onlyAdvanced),
  );
  await writeHeaders(
    tx,
    writes.filter(({ revision }) => !revision.onlyAdvanced),
  );
  await writeContent(tx, writes);
  const files = writes.flatMap(({ task, revision }) =>
    [...revision.files.values()].map((file) => ({ ...keyOf(task), ...file })),
  );
  await insert(tx, "artifact_access", files, sql`on conflict do nothing`);
  const references = writes.flatMap(({ task, revision }) =>
    [...revision.references].map((id) => ({ ...keyOf(task), remote_task_id: id })),
  );
  await insert(tx, "task_references", references, sql`on conflict do nothing`);
  await markUnindexed(
    tx,
    writes.map(({ task: { id, organizationId }, revision: { before, projection } }) => ({
      id,
      organizationId,
      stillRunning: isRunning(before.state) && isRunning(projection.state),
    })),
  );
}

export async function writeContent(tx: Tx, writes: TaskWrite[]): Promise<void> {
  await writeMessages(
    tx,
    writes.flatMap(({ task, revision }) =>
      Array.from(revision.messages.values(), (write) => ({ task, write })),
    ),
  );
  await writeArtifacts(tx, writes);
  await mergeSegments(tx, writes);
}

export async function clearProjections(tx: Tx, taskIds: string[]): Promise<void> {
  for (const table of [
    "artifact_segments",
    "artifact_projections",
    "message_projections",
    "task_projections",
    "artifact_access",
    "task_references",
  ]) {
    await tx.query(sql`delete from ${sql.table(table)} where task_id = any(${taskIds}::uuid[])`);
  }
}

async function insert(tx: Tx, table: string, rows: object[], rest: Sql = sql``): Promise<void> {
  if (rows.length > 0)
    await tx.query(
      prepared(sql`insert into ${sql.table(table)} as stored select * from ${rowsLike(table, rows)} ${rest}`),
    );
}

/** `update` takes the rows of `given` that are still at the version which was read. */
async function updateTasks(tx: Tx, writes: TaskWrite[], update: Sql): Promise<void> {
  const { count } = only(
    await tx.query(
      prepared(sql<{ count: number }>`
      with written as (
        ${update}
        where t.id = given.id and t.version = given.version and t.id = any(${writes.map(({ task }) => task.id)}::uuid[])
        returning 1)
      select count(*) from written`),
    ),
  );
  if (count < writes.length)
    throw new TaskbayError("task_busy", "The task changed while it was being written.");
}

/** With thousands of streams nearly every chunk is another task's, so what it costs here is what a chunk costs. */
async function writeCounters(tx: Tx, writes: TaskWrite[]): Promise<void> {
  if (writes.length === 0) return;
  const counters = columnsOf(writes, {
    id: ["uuid", ({ task }) => task.id],
    version: ["int", ({ task }) => task.version],
    event_count: ["int", ({ task }) => task.eventCount],
    last_snapshot_key: ["text", ({ task }) => task.lastSnapshotKey],
    position: ["bigint", ({ revision }) => revision.projection.position],
  });
  await updateTasks(
    tx,
    writes,
    sql`
    update tasks t set version = t.version + 1, event_count = given.event_count,
      last_snapshot_key = given.last_snapshot_key, chunk_position = given.position
    from ${counters}`,
  );
}

async function writeHeaders(tx: Tx, writes: TaskWrite[]): Promise<void> {
  if (writes.length === 0) return;
  const headers = writes.map(({ task, revision: { projection, waitBeganAt } }) => ({
    id: task.id,
    version: task.version,
    projection_version: task.projectionVersion,
    event_count: task.eventCount,
    last_snapshot_key: task.lastSnapshotKey,
    kind: projection.kind,
    title: projection.title,
    state: projection.state,
    condition: projection.condition,
    hold: holdOf(projection),
    waits_for: waitOf(projection),
    waiting_since: waitBeganAt,
    remote_context_id: projection.remoteContextId,
    remote_updated_at: projection.remoteUpdatedAt,
    updated_at: projection.updatedAt,
    terminal_at: projection.finishedAt,
  }));
  await updateTasks(
    tx,
    writes,
    sql`
    update tasks t
    set version = t.version + 1, projection_version = given.projection_version, event_count = given.event_count,
      last_snapshot_key = given.last_snapshot_key, chunk_position = null, kind = given.kind, title = given.title,
      state = given.state, condition = given.condition, hold = given.hold, remote_context_id = given.remote_context_id,
      remote_updated_at = given.remote_updated_at, updated_at = coalesce(given.updated_at, t.created_at),
      terminal_at = given.terminal_at, waits_for = given.waits_for,
      waiting_since = case when given.waits_for is not null then coalesce(given.waiting_since, t.waiting_since) end
    from ${rowsLike("tasks", headers)} given`,
  );

  const states = writes.map(({ task, revision }) => ({ ...keyOf(task), state_json: revision.projection }));
  await insert(
    tx,
    "task_projections",
    states,
    sql`on conflict (task_id, projection_version) do update set state_json = excluded.state_json`,
  );
}

async function writeArtifacts(tx: Tx, writes: TaskWrite[]): Promise<void> {
  const artifacts = writes.flatMap(({ task, revision }) =>
    Array.from(revision.artifacts, ([id, write]) => ({ task, id, write })),
  );
  if (artifacts.length === 0) return;
  const replaced = artifacts.flatMap(({ task, id, write }) =>
    write.replace ? { ...keyOf(task), remote_artifact_id: id } : [],
  );
  if (replaced.length > 0) {
    await tx.query(sql`
      delete from artifact_segments s using ${rowsLike("artifact_segments", replaced)} n
      where (s.task_id, s.projection_version, s.remote_artifact_id) = (n.task_id, n.projection_version, n.remote_artifact_id)`);
  }

  const given = columnsOf(artifacts, {
    organization_id: ["uuid", ({ task }) => task.organizationId],
    task_id: ["uuid", ({ task }) => task.id],
    projection_version: ["int", ({ task }) => task.projectionVersion],
    remote_artifact_id: ["text", ({ id }) => id],
    position: ["bigint", ({ write }) => write.position],
    name: ["text", ({ write }) => write.name],
    description: ["text", ({ write }) => write.description],
    ended: ["boolean", ({ write }) => write.ended],
    merged: ["boolean", ({ write }) => write.replace && write.ended],
    parts_json: ["json", ({ write }) => JSON.stringify(write.parts)],
    created_at: ["timestamptz", ({ write }) => write.at],
  });
  const place = sql`organization_id, task_id, projection_version, remote_artifact_id, position`;
  // An upsert locks its row even if it changes nothing, which costs a write. So it is given only what is news.
  await tx.query(
    prepared(sql`
    with written as (select * from ${given}),
    described as (
      insert into artifact_projections as stored (${place}, name, description, ended, created_at)
      select ${place}, name, description, ended, created_at from written w
      where (select a.ended = w.ended and (w.name is null or w.name = a.name)
          and (w.description is null or w.description = a.description) from artifact_projections a
        where (a.task_id, a.projection_version, a.remote_artifact_id) = (w.task_id, w.projection_version, w.remote_artifact_id)
        ) is not true
      on conflict (task_id, projection_version, remote_artifact_id)
      do update set name = coalesce(excluded.name, stored.name),
        description = coalesce(excluded.description, stored.description), ended = excluded.ended)
    insert into artifact_segments (${place}, merged, parts_json)
    select ${place}, merged, parts_json from written where parts_json::text <> '[]'`),
  );
}

interface Segment {
  organizationId: string;
  taskId: string;
  projectionVersion: number;
  remoteArtifactId: string;
  position: number;
  partsJson: Part[];
}

/**
 * Joins the segments of artifacts that have ended, the smallest first and up to a page in all. A merged one is never
 * rewritten, so the total stays linear.
 */
async function mergeSegments(tx: Tx, writes: TaskWrite[]): Promise<void> {
  const ended = writes.flatMap(({ task, revision }): object[] =>
    isFinished(revision.projection.state)
      ? [keyOf(task)]
      : [...revision.artifacts]
          .filter(([, write]) => write.ended)
          .map(([id]) => ({ ...keyOf(task), remote_artifact_id: id })),
  );
  if (ended.length === 0) return;
  const segments = await tx.query(sql<Segment>`
    with unmerged as (
      select s.task_id, s.projection_version, s.remote_artifact_id, sum(sum(s.bytes)) over (order by sum(s.bytes) rows unbounded preceding) as reached
      from artifact_segments s join ${rowsLike("artifact_segments", ended)} n using (task_id, projection_version)
      where not s.merged and s.remote_artifact_id = coalesce(n.remote_artifact_id, s.remote_artifact_id)
      group by 1, 2, 3 having count(*) > 1),
    removed as (
      delete from artifact_segments s using unmerged n
      where not s.merged and n.reached <= ${LIMITS.pageBytes}
        and (s.task_id, s.projection_version, s.remote_artifact_id) = (n.task_id, n.projection_version, n.remote_artifact_id)
      returning s.*)
    select * from removed order by position`);

  const merged = new Map<string, Segment>();
  for (const segment of segments) {
    const key = `${segment.taskId}/${segment.remoteArtifactId}`;
    const first = merged.get(key);
    if (first) appendParts(first.partsJson, segment.partsJson);
    else merged.set(key, segment);
  }
  const rows = [...merged.values()].map(
    ({ taskId, organizationId, projectionVersion, remoteArtifactId, position, partsJson }) => ({
      ...keyOf({ id: taskId, organizationId, projectionVersion }),
      remote_artifact_id: remoteArtifactId,
      position,
      parts_json: partsJson,
      merged: true,
    }),
  );
  if (rows.length === 0) return;
  const columns = sql`organization_id, task_id, projection_version, remote_artifact_id, position, merged, parts_json`;
  await tx.query(
    prepared(
      sql`insert into artifact_segments (${columns}) select ${columns} from ${rowsLike("artifact_segments", rows)}`,
    ),
  );
}
