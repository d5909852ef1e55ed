import { sql, type Tx } from "@/lib/platform/db";
import { endCallTask } from "@/lib/tasks";

/** For a restored store. Its original may have handed out any approval that was yet to be collected. */
export async function voidUncollectedApprovals(tx: Tx, organizationId: string): Promise<void> {
  const approved = await tx.query(sql<{ id: string }>`
    select id from tasks
    where organization_id = ${organizationId} and kind = 'call' and terminal_at is null and hold is null order by id`);
  for (const { id } of approved) await endCallTask(tx, { id, organizationId }, "unknown");
}
