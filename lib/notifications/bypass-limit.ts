import { lockKey, sql, type Tx } from "@/lib/platform/db";
import type { TaskRow } from "@/lib/tasks";

/** An agent that another client answers all day would otherwise bury every other notification. */
const BYPASSES_AN_HOUR = 5;

/** How many more of this agent's bypassed requests may be told of now. The audit trail has them all. */
export async function bypassesLeftToTell(tx: Tx, { organizationId, agentId }: TaskRow): Promise<number> {
  await lockKey(tx, "bypasses", agentId);
  const { count } = await tx.queryOne(sql<{ count: number }>`
    select count(*) from notifications n join tasks t on t.id = n.task_id
    where n.organization_id = ${organizationId} and n.kind = 'approval.bypassed'
      and n.created_at > now() - interval '1 hour' and t.agent_id = ${agentId}`);
  return BYPASSES_AN_HOUR - count;
}
