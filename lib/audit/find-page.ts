import { type Db, only, type Sql, sql } from "@/lib/platform/db";
import { UNKNOWN_LIMIT } from "@/lib/platform/db/pages";
import { LIMITS } from "@/lib/platform/limits";
import { type Filter, matching } from "./filter";
import { actionsOf } from "./wording";

/** A search is split into ranges that an index each holds in order, and a page reads the newest few of every range. */

export interface Visibility {
  organizationId: string;
  /** Null for one who reads everything. Else the agents (alias `a`) and tasks (`t`) that the reader may read. */
  only: { agents: Sql; tasks: Sql } | null;
}

function visible({ organizationId, only }: Visibility): Sql {
  const ofReadableTask = only && sql`(select ${only.tasks} from tasks t where t.id = f.task_id)`;
  return sql`f.organization_id = ${organizationId} and ${ofReadableTask ?? sql`true`}`;
}

/** The positions of the newest events that match and may be read, before the one with the ID `last`. */
export async function findPage(
  db: Db,
  visibility: Visibility,
  filter: Filter,
  last: string | undefined,
  limit: number,
): Promise<number[]> {
  const { organizationId, only: readable } = visibility;
  const { action, agentId, taskId, from, before } = filter;
  const older = last
    ? sql`f.sequence < (select sequence from security_audit_events f where f.id = ${last} and ${visible(visibility)})`
    : sql`true`;
  const matches = sql`f.organization_id = ${organizationId} and ${matching(organizationId, filter)} and ${older}`;
  const positionsOf = async (events: Sql): Promise<number[]> =>
    (await db.query(sql<{ sequence: number }>`select sequence from (${events}) f`)).map(
      ({ sequence }) => sequence,
    );

  const byAction = action && !taskId && !agentId;
  const newest = (where: Sql, count: number): Sql => sql`
    select found.* from (select ${byAction ? sql`unnest(${actionsOf(action)}::text[]) as action` : sql``}) one, lateral (
      select sequence, organization_id, agent_id, task_id from security_audit_events f
      where ${byAction ? sql`f.action = one.action` : sql`true`} and ${matches} and ${where}
      order by sequence desc limit ${count}) found
    order by sequence desc limit ${count}`;
  if (!readable || taskId) return positionsOf(newest(visible(visibility), limit));

  const agents = sql`select a.id from agents a where ${readable.agents}`;
  // Were a hidden agent's events searched, the time that it took would tell how many there are.
  if (agentId)
    return positionsOf(
      newest(sql`exists (${agents} and a.id = ${agentId}) and ${visible(visibility)}`, limit),
    );

  const latest = only(
    await db.query(sql<{ positions: number[]; areAll: boolean }>`
      with latest as (${newest(sql`true`, LIMITS.latestFacts)})
      select (select count(*) from latest) < ${LIMITS.latestFacts} as are_all, to_json(array(
        select sequence from (select * from latest order by sequence desc offset 0) f
        where f.agent_id = any(array(${agents})) and ${visible(visibility)} order by sequence desc limit ${limit})) as positions`),
  );
  if (latest.areAll || latest.positions.length === limit) return latest.positions;

  // The reader's agents are quiet ones. BETWEEN leaves the planner no index with that order but the agents'.
  const byAgent = sql`order by f.agent_id desc, f.sequence desc`;
  return positionsOf(sql`
    select found.* from (${agents}) one, lateral (
      select sequence from (
        select * from security_audit_events f
        where f.organization_id = ${organizationId} and f.agent_id between one.id and one.id
          and ${matching(organizationId, { from, before })} and ${older} ${byAgent} ${UNKNOWN_LIMIT}) f
      where ${matches} and ${visible(visibility)} ${byAgent} limit ${limit}) found
    order by sequence desc limit ${limit}`);
}
