import { text } from "node:stream/consumers";
import { createOrganization } from "@/lib/access";
import { recordAuditEvent } from "@/lib/audit";
import { exportAuditEvents } from "@/lib/operations/audit";
import { systemActor } from "@/lib/platform/actor";
import { sql, transaction } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";

/** Records facts about teams with these names, in one transaction. */
export function recordTeams(actor, names) {
  return transaction(async (tx) => {
    for (const name of names)
      await recordAuditEvent(tx, actor, { action: "team.created", teamId: newId(), name });
  });
}

/** The operator of a new organization, whose chain has six facts and no checkpoint. */
export async function newTrail() {
  const slug = newId();
  const actor = systemActor((await createOrganization({ slug })).id);
  await recordTeams(actor, ["Three", "Four", "Fünf \u2028 経理", "Six"]);
  return { ...actor, slug };
}

/** Runs statements as the owner of the database can: with no trigger firing. */
export function asOwner(...statements) {
  return transaction(async (tx) => {
    await tx.query(sql`set local session_replication_role = replica`);
    for (const statement of statements) await tx.query(statement);
  });
}

export async function exported(actor, query) {
  return text((await exportAuditEvents(actor, { format: "jsonl", ...query })).chunks);
}
