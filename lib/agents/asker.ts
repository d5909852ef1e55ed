import { type Db, sql } from "@/lib/platform/db";
import type { Asker } from "@/lib/protocols/a2a/asker";
import type { AgentRow } from "./agent-row";

/** Who to name to the agent as a command's author: nobody, unless an administrator turned that on for it. */
export async function askerOf(
  db: Db,
  agent: AgentRow,
  membershipId?: string | null,
): Promise<Asker | undefined> {
  if (!agent.tellsWhoAsks || !membershipId) return undefined;
  const [asker] = await db.query(sql<Asker>`
    select u.id, u.display_name as name, u.email, i.issuer, i.subject
    from memberships m
    join users u on u.id = m.user_id
    left join external_identities i on i.user_id = u.id
    where m.organization_id = ${agent.organizationId} and m.id = ${membershipId}
    order by i.id desc limit 1`);
  return asker;
}
