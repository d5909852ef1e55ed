import { sql } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { append } from "@/lib/tasks/ledger/append";

/** Records an event that names the object, in a new task. */
export async function nameObject(tx, organizationId, digest) {
  const [agentId, id] = [newId(), newId()];
  await tx.query(sql`insert into agents (id, organization_id, card_url, source, display_name)
      values (${agentId}, ${organizationId}, ${agentId}, 'managed', 'Reports')`);
  await tx.query(sql`insert into tasks (id, organization_id, agent_id, tenant, projection_version)
      values (${id}, ${organizationId}, ${agentId}, '', 2)`);
  const entry = { kind: "message", payload: { event: {}, archiveKeys: [digest] } };
  await append(tx, [{ task: { id, organizationId }, entry, source: "local" }]);
}
