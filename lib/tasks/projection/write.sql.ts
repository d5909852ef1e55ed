import { isFinished, isRunning, type Part } from "@/lib/a2a/model";
import { prepared, rowsLike, type Sql, sql, type Tx } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import type { TaskRef } from "../ledger/entry";
import { markUnindexed } from "../search/index-task";
import { holdOf, waitOf } from "./projection";
import { appendParts, type Revision } from "./revision";

/** The hot path: each statement here serves every task of a batch. The caller holds the tasks' row locks. */

/** A task stays on its projection's version until it is rebuilt, since a revision holds only what is new. */
type Versioned = TaskRef & { projectionVersion: number };

export interface TaskWrite {
  task: Versioned & { version: number; eventCount: number; lastSnapshotKey: string | null };
  revision: Revision;
}

const keyOf = ({ id, organizationId, projectionVersion }: Versioned): object => ({
  organization_id: organizationId,
  task_id: id,
  projection_version: projectionVersion,
});

export async function writeRevisions(tx: Tx, writes: TaskWrite[]): Promise<void> {
  await writeHeaders(tx, writes);
  await writeMessages(tx, writes);
  await writeArtifacts(tx, writes);
  await mergeSegments(tx, writes);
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

async function writeHeaders(tx: Tx, writes: TaskWrite[]): Promise<void> {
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
  const written = await tx.query(
    prepared(sql`
    update tasks t
    set version = t.version + 1, projection_version = n.projection_version, event_count = n.event_count,
      last_snapshot_key = n.last_snapshot_key, kind = n.kind, title = n.title, state = n.state,
      condition = n.condition, hold = n.hold, remote_context_id = n.remote_context_id, remote_updated_at = n.remote_updated_at,
      updated_at = coalesce(n.updated_at, t.created_at), terminal_at = n.terminal_at, waits_for = n.waits_for,
      waiting_since = case when n.waits_for is not null then coalesce(n.waiting_since, t.waiting_since) end
    from ${rowsLike("tasks", headers)} n
    where t.id = n.id and t.version = n.version and t.id = any(${writes.map(({ task }) => task.id)}::uuid[])
    returning 1`),
  );
  if (written.length < writes.length)
    throw new TaskbayError("task_busy", "The task changed while it was being written.");

  const states = writes.map(({ task, revision }) => ({ ...keyOf(task), state_json: revision.projection }));
  await insert(
    tx,
    "task_projections",
    states,
    sql`on conflict (task_id, projection_version) do update set state_json = excluded.state_json`,
  );
}

async function writeMessages(tx: Tx, writes: TaskWrite[]): Promise<void> {
  const rows = writes.flatMap(({ task, revision }) =>
    [...revision.messages.values()].map(({ messageId, position, role, parts, at }) => ({
      ...keyOf(task),
      remote_message_id: messageId,
      position,
      role,
      parts_json: parts,
      created_at: at,
    })),
  );
  if (rows.length === 0) return;
  // An ID belongs to the first message that has it. An agent may revise its own; a person's stays as it was sent.
  await insert(tx, "message_projections", rows, sql`order by position on conflict do nothing`);
  await tx.query(sql`
    update message_projections m set parts_json = n.parts_json from ${rowsLike("message_projections", rows)} n
    where (m.task_id, m.projection_version, m.remote_message_id) = (n.task_id, n.projection_version, n.remote_message_id)
      and m.role = 'ROLE_AGENT' and n.role = 'ROLE_AGENT' and m.parts_json::text <> n.parts_json::text`);
}

async function writeArtifacts(tx: Tx, writes: TaskWrite[]): Promise<void> {
  const artifacts = writes.flatMap(({ task, revision }) =>
    [...revision.artifacts].map(([id, write]) => ({
      key: { ...keyOf(task), remote_artifact_id: id },
      ...write,
    })),
  );
  await insert(
    tx,
    "artifact_projections",
    artifacts.map(({ key, position, name, ended, at }) => ({
      ...key,
      position,
      name,
      ended,
      created_at: at,
    })),
    sql`on conflict (task_id, projection_version, remote_artifact_id)
      do update set name = coalesce(excluded.name, stored.name), ended = excluded.ended
      where (stored.name, stored.ended) is distinct from (coalesce(excluded.name, stored.name), excluded.ended)`,
  );

  const replaced = artifacts.filter(({ replace }) => replace).map(({ key }) => key);
  if (replaced.length > 0) {
    await tx.query(sql`
      delete from artifact_segments s using ${rowsLike("artifact_segments", replaced)} n
      where (s.task_id, s.projection_version, s.remote_artifact_id) = (n.task_id, n.projection_version, n.remote_artifact_id)`);
  }
  const segments = artifacts
    .filter(({ parts }) => parts.length > 0)
    .map(({ key, position, parts, replace, ended }) => ({
      ...key,
      position,
      parts_json: parts,
      merged: replace && ended,
    }));
  await insert(tx, "artifact_segments", segments);
}

interface Segment {
  organizationId: string;
  taskId: string;
  projectionVersion: number;
  remoteArtifactId: string;
  position: number;
  partsJson: Part[];
}

/** Joins the segments of artifacts that have ended. A merged one is never rewritten, so the total stays linear. */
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
    with removed as (
      delete from artifact_segments s using ${rowsLike("artifact_segments", ended)} n
      where not s.merged and (s.task_id, s.projection_version) = (n.task_id, n.projection_version)
        and s.remote_artifact_id = coalesce(n.remote_artifact_id, s.remote_artifact_id)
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
  await insert(tx, "artifact_segments", rows);
}
