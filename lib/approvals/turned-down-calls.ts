import { type Action, sectionsOf } from "@/lib/model/actions";
import { areAlike, type Likeness, likenessOf, plainToolName } from "@/lib/model/likeness";
import { type Db, only, prepared, sql } from "@/lib/platform/db";

/**
 * Each call has a task of its own, and a caller can change its session and its token. So a no to a call is remembered
 * for the whole agent, for a week or until people approve the same call.
 */

const REMEMBERED = sql`r.closed_at > now() - interval '7 days'`;

/** The ID of the latest request in which people turned down a call like this one. */
export async function recentRefusalOfCall(
  db: Db,
  agentId: string,
  action: Action,
): Promise<string | undefined> {
  const call = only(sectionsOf(action));
  const ofThisTool = sql`
    from decision_requests r join decision_revisions v on v.request_id = r.id join revision_contents c on c.id = v.id
    where r.agent_id = ${agentId} and r.dialect = 'call' and ${REMEMBERED} and c.likeness_json->>'tool' = ${plainToolName(call.tool)}`;
  const refused = await db.query(
    prepared(sql<{ id: string; closedAt: Date; likeness: Likeness }>`
    select r.id, r.closed_at, c.likeness_json as likeness ${ofThisTool} and r.status in ('rejected', 'changes_requested')
    order by r.closed_at desc`),
  );
  if (refused.length === 0) return undefined;
  const likeness = likenessOf(call);
  const latest = refused.find((earlier) => areAlike(likeness, earlier.likeness));
  if (!latest) return undefined;
  const overruled = await db.hasRows(sql`
    select ${ofThisTool} and r.status = 'approved' and v.number = r.current_revision and r.closed_at > ${latest.closedAt}
      and c.likeness_json = ${JSON.stringify(likeness)}::text::jsonb limit 1`);
  return overruled ? undefined : latest.id;
}
