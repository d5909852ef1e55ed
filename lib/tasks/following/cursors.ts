import { type Db, prepared, sql, type Tx } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { type Queue, wake } from "@/lib/platform/leases";
import type { TaskRow } from "../find-task";

/**
 * A sweep lists an agent's recent tasks with one call, to find which have changed. It stops with an error only if
 * the agent does not support that.
 */
export const SWEEPS: Queue = {
  table: "sync_cursors",
  statuses: { waiting: "pending", claimed: "syncing", done: "stopped", failed: "unsupported" },
};

export const SWEEP_EVERY_MS = 30_000;

/** An agent can be upgraded, so its refusal of a method is believed for a day. */
const REFUSED_LATELY = sql`cursor.refused_at > now() - interval '1 day'`;

export type AgentTenant = Pick<TaskRow, "organizationId" | "agentId" | "tenant">;

/** Has the agent's tasks listed from now on, unless that is so already or the agent has refused it. */
export async function scheduleSweep(db: Db, { organizationId, agentId, tenant }: AgentTenant): Promise<void> {
  await db.query(
    prepared(sql`
    insert into sync_cursors as cursor (id, organization_id, agent_id, tenant, resource_key, status, watermark, available_at)
    values (${newId()}, ${organizationId}, ${agentId}, ${tenant}, '', 'pending', now(),
      now() + ${SWEEP_EVERY_MS}::int * interval '1 millisecond')
    on conflict (organization_id, agent_id, tenant, resource_key) do update
    set available_at = excluded.available_at, status = case when cursor.lease_owner is null then 'pending' else cursor.status end
    where cursor.available_at is null and not coalesce(${REFUSED_LATELY}, false)`),
  );
}

/** Lists all of the agent's tasks now, whatever was seen or refused before. */
export async function restartSweep(tx: Tx, scope: AgentTenant): Promise<void> {
  const which = sql`(agent_id, tenant, resource_key) = (${scope.agentId}, ${scope.tenant}, '')`;
  await scheduleSweep(tx, scope);
  await tx.query(sql`
    update sync_cursors set watermark = null, page_token = null, pass_json = null, refused_at = null,
      lease_owner = null, lease_until = null
    where ${which}`);
  await wake(tx, SWEEPS, which);
}

export function refusesGetTask(db: Db, { id, organizationId, agentId, tenant }: TaskRow): Promise<boolean> {
  return db.hasRows(sql`
    select from sync_cursors cursor
    where (organization_id, agent_id, tenant, resource_key) = (${organizationId}, ${agentId}, ${tenant}, ${id}) and ${REFUSED_LATELY}`);
}

export async function recordGetTaskSupport(db: Db, task: TaskRow, refused: boolean): Promise<void> {
  const [status, refusedAt] = refused ? ["unsupported", sql`now()`] : ["stopped", sql`null`];
  await db.query(sql`
    insert into sync_cursors (id, organization_id, agent_id, tenant, resource_key, status, refused_at)
    values (${newId()}, ${task.organizationId}, ${task.agentId}, ${task.tenant}, ${task.id}, ${status}, ${refusedAt})
    on conflict (organization_id, agent_id, tenant, resource_key) do update
    set status = excluded.status, refused_at = excluded.refused_at`);
}
