import { lockLimit, prepared, rowsLike, sql, type Tx } from "@/lib/platform/db";
import { lockLimitMs } from "@/lib/platform/db/waiting";
import { type ChainedEvent, type ChainLink, START } from "./chain";

/** Each statement here serves all the events of a transaction. */

const USER_NAME = sql`u.display_name || case
  when exists (select from memberships own where own.user_id = u.id and own.service_account) then ' (service account)' else '' end`;

/** The present names of people, memberships, teams, agents and tokens. */
export async function namesOf(tx: Tx, ids: string[]): Promise<Map<string, string>> {
  if (ids.length === 0) return new Map();
  const rows = await tx.query(
    prepared(sql<{ id: string; name: string }>`
    select id, name from (
      select id, ${USER_NAME} as name from users u
      union all select id, (select ${USER_NAME} from users u where u.id = user_id) from memberships
      union all select id, display_name from agents
      union all select id, name from teams
      union all select id, name from api_tokens) named
    where id = any(${[...new Set(ids)]}::uuid[])`),
  );
  return new Map(rows.map(({ id, name }) => [id, name]));
}

export interface ChainHead extends ChainLink {
  id: string;
  grownAt: Date;
}

/** In ID order against deadlocks. The time is read under the lock and never goes back, so it rises with the position. */
export function lockChains(tx: Tx, organizationIds: string[]): Promise<ChainHead[]> {
  return tx.query(
    prepared(sql`
    insert into audit_chains as chain (id, position, hash, grown_at)
    select id, ${START.position}, ${START.hash}, clock_timestamp()
    from unnest(${organizationIds}::uuid[]) id, ${lockLimit(lockLimitMs("shared"))} order by id
    on conflict (id) do update set grown_at = greatest(chain.grown_at, clock_timestamp())
    returning *`),
  );
}

export async function insertAuditEvents(tx: Tx, events: ChainedEvent[]): Promise<void> {
  const rows = events.map((event) => ({
    id: event.id,
    organization_id: event.organizationId,
    sequence: event.position,
    event_key: event.eventKey,
    action: event.action,
    actor_type: event.actorType,
    actor_user_id: event.actorUserId,
    actor_token_id: event.actorTokenId,
    target_id: event.targetId,
    agent_id: event.agentId,
    task_id: event.taskId,
    details_json: event.details,
    names_json: event.names,
    created_at: event.createdAt,
    previous_hash: event.previousHash,
    hash: event.hash,
  }));
  await tx.query(
    prepared(sql`
    with added as (
      insert into security_audit_events select * from ${rowsLike("security_audit_events", rows)}
      returning organization_id, sequence, hash),
    scheduled as (
      insert into audit_checkpoint_jobs (id, available_at) select organization_id, now() from added where sequence = 1
      on conflict do nothing)
    update audit_chains set position = last.sequence, hash = last.hash
    from (select distinct on (organization_id) * from added order by organization_id, sequence desc) last
    where id = last.organization_id`),
  );
}
