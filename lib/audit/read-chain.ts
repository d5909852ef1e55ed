import { db, only, type Sql, sql } from "@/lib/platform/db";
import { type ChainedEvent, type ChainLink, START } from "./chain";
import type { Checkpoint } from "./schemas";

const WINDOW = 1000;

export type EventRow = Omit<ChainedEvent, "createdAt"> & { createdAt: Date };

/** Of the table under the alias `f`. */
export const EVENT_COLUMNS = sql`
  f.sequence as position, f.id, f.created_at, f.action, f.actor_type, f.actor_user_id, f.actor_token_id, f.target_id,
  f.agent_id, f.task_id, f.details_json as details, f.names_json as names, f.organization_id, f.event_key,
  f.previous_hash, f.hash`;

export interface ChainEnd {
  /** What the chain's own row says. */
  head: ChainLink;
  /** The highest position among the events, which is the head's unless someone has meddled. */
  lastPosition: number;
  checkpoint: StoredCheckpoint | null;
}

export type StoredCheckpoint = Pick<Checkpoint, "position" | "signature">;

/** One statement, so that all of it is true of one moment, and stays true of the events up to there. */
export async function chainEnd(organizationId: string): Promise<ChainEnd> {
  return only(
    await db().query(sql<ChainEnd>`
      select
        coalesce((select jsonb_build_object('position', position, 'hash', hash) from audit_chains where id = ${organizationId}),
          ${JSON.stringify(START)}::text::jsonb) as head,
        (select coalesce(max(sequence), 0) from security_audit_events where organization_id = ${organizationId}) as last_position,
        (select jsonb_build_object('position', position, 'signature', signature) from audit_checkpoints
          where organization_id = ${organizationId} order by position desc limit 1) as checkpoint`),
  );
}

export interface PositionRange {
  /** Left out, it starts wherever the first event stands. */
  after?: number;
  upTo: number;
  where?: Sql;
}

/**
 * The events in order, some at a time, each batch in a statement of its own. A batch is a range of positions
 * and not a number of rows, so that two events at one position are both seen.
 */
export async function* readChain(
  organizationId: string,
  { after = Number.MIN_SAFE_INTEGER, upTo, where = sql`true` }: PositionRange,
): AsyncGenerator<ChainedEvent[]> {
  const wanted = sql`f.organization_id = ${organizationId} and ${where}
    and f.sequence <= ${Math.min(upTo, Number.MAX_SAFE_INTEGER)}`;
  for (;;) {
    const rows = await db().query(sql<EventRow>`
      with next as (
        select sequence from security_audit_events f where ${wanted} and f.sequence > ${after} order by sequence limit 1)
      select ${EVENT_COLUMNS} from security_audit_events f
      where ${wanted} and f.sequence >= (table next) and f.sequence < (table next) + ${WINDOW}
      order by f.sequence`);
    const last = rows.at(-1);
    if (!last) return;
    yield rows.map((row) => ({ ...row, createdAt: row.createdAt.toJSON() }));
    after = last.position;
  }
}
