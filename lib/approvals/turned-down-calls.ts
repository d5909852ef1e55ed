import { type Action, sectionsOf } from "@/lib/model/actions";
import { areAlike, type Likeness, likenessOf, mayBeSameTool } from "@/lib/model/likeness";
import { type Db, only, prepared, type Sql, sql } from "@/lib/platform/db";
import { digestOf } from "@/lib/platform/ids";

/**
 * Each call has a task of its own, and a caller can change its session and its token. So a no to a call is remembered
 * for the whole agent, for a week or until people approve the same call.
 */

interface DecidedCall {
  id: string;
  tool: string;
  /** Null once it is redacted. */
  likeness: Likeness | null;
  likenessDigest: string;
  closedAt: Date;
}

/** A row for each revision of the call, in the request `r` or in one that it replaced after an edit. */
const decidedCalls = (agentId: string, which: Sql): Sql<DecidedCall> => sql`
  select r.id, v.action_json #>> '{calls,0,name}' as tool, c.likeness_json as likeness,
    r.basis_json->>'likenessDigest' as likeness_digest, r.closed_at
  from decision_requests r join decision_requests same on same.task_id = r.task_id
  join decision_revisions v on v.request_id = same.id left join revision_contents c on c.id = v.id
  where r.agent_id = ${agentId} and ${which} order by r.closed_at desc`;

/** The ID of the latest request in which people turned down a call like this one. */
export async function recentRefusalOfCall(
  db: Db,
  agentId: string,
  action: Action,
): Promise<string | undefined> {
  const call = only(sectionsOf(action));
  const ofThisTool = async (calls: Sql<DecidedCall>): Promise<DecidedCall[]> =>
    (await db.query(calls)).filter(({ tool }) => mayBeSameTool(tool, call.tool));
  const inLastWeek = sql`r.status in ('rejected', 'changes_requested') and r.closed_at > now() - interval '7 days'`;
  const refused = await ofThisTool(prepared(decidedCalls(agentId, inLastWeek)));
  if (refused.length === 0) return undefined;

  const likeness = likenessOf(call);
  const digest = digestOf(likeness);
  const latest = refused.find((earlier) =>
    earlier.likeness ? areAlike(likeness, earlier.likeness) : earlier.likenessDigest === digest,
  );
  if (!latest) return undefined;
  const approvedSince = sql`r.status = 'approved' and r.closed_at > ${latest.closedAt} 
    and (v.request_id, v.number) = (r.id, r.current_revision) and c.likeness_json = ${JSON.stringify(likeness)}::text::jsonb`;
  return (await ofThisTool(decidedCalls(agentId, approvedSince))).length > 0 ? undefined : latest.id;
}
