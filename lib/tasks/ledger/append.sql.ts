import { lockKey, prepared, rowsLike, sql, type Tx } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { LIMITS } from "@/lib/platform/limits";
import { currentTrace } from "@/lib/platform/trace";
import { PROJECTION_VERSION, type Projection } from "../projection/projection";
import type { Observation, TaskRef } from "./entry";

/** The hot path: each statement here serves a whole batch. */

export interface LedgerHead extends TaskRef {
  agentId: string;
  tenant: string;
  version: number;
  projectionVersion: number;
  eventCount: number;
  lastSnapshotKey: string | null;
  projection: Projection | null;
  leaseOwner: string | null;
  streaming: boolean;
}

export async function lockHeads(tx: Tx, taskIds: string[]): Promise<LedgerHead[]> {
  // In ID order against deadlocks, and apart from the read, which must see what the last holder committed.
  await tx.query(
    prepared(sql`select from tasks where id = any(${taskIds}::uuid[]) order by id for no key update`),
  );
  return tx.query(
    prepared(sql`
    select t.id, t.organization_id, t.agent_id, t.tenant, t.version, t.projection_version, t.event_count, t.last_snapshot_key,
      p.state_json as projection, s.lease_owner, coalesce(s.status = 'streaming' and s.lease_until > now(), false) as streaming
    from tasks t
    left join task_projections p on p.task_id = t.id and p.projection_version = t.projection_version
    left join task_subscriptions s on s.task_id = t.id
    where t.id = any(${taskIds}::uuid[])`),
  );
}

export type Keyed = Observation & { key: string; digest: string };

/** Returns those that were new, in order. */
export async function insertEvents(tx: Tx, events: Keyed[]): Promise<Keyed[]> {
  if (events.length === 0) return [];
  const rows = events.map(({ task, entry, source, key, digest, sessionId, requestId, traceId }) => ({
    id: newId(),
    organization_id: task.organizationId,
    task_id: task.id,
    source,
    source_key: key,
    event_kind: entry.kind,
    payload_digest: digest,
    payload_json: entry.payload,
    session_id: sessionId,
    request_id: requestId,
    trace_id: traceId ?? currentTrace()?.traceId,
  }));
  const columns = sql.raw(
    "id, organization_id, task_id, source, source_key, event_kind, payload_digest, payload_json, session_id, request_id, trace_id",
  );
  const inserted = await tx.query(
    prepared(sql<{ id: string }>`
    insert into task_events (${columns}, projection_version, received_at)
    select ${columns}, ${PROJECTION_VERSION}, ${tx.now} from ${rowsLike("task_events", rows)}
    on conflict (task_id, source, source_key) do nothing
    returning id`),
  );
  const ids = new Set(inserted.map(({ id }) => id));
  return events.filter((_, at) => ids.has(rows[at]?.id ?? ""));
}

/**
 * Gives a task its remote identity, unless the agent has used that ID before (some count from 1 after each
 * restart) or it is too long to index. The projection keeps the ID either way, so the task is still followed.
 */
export async function bindRemoteId(
  tx: Tx,
  { id, agentId, tenant }: LedgerHead,
  remoteTaskId: string,
): Promise<void> {
  await lockKey(tx, "remote task", agentId, tenant, remoteTaskId);
  await tx.query(sql`
    update tasks set remote_task_id = ${remoteTaskId}, version = version + 1
    where id = ${id} and remote_task_id is null and octet_length(${remoteTaskId}::text) <= ${LIMITS.remoteIdBytes}
      and not exists (select from tasks where (agent_id, tenant, remote_task_id) = (${agentId}, ${tenant}, ${remoteTaskId}))`);
}
