import { type DefinitionKey, eraseUnusedDefinition } from "@/lib/agents";
import { recordAuditEvent } from "@/lib/audit";
import type { Actor } from "@/lib/platform/actor";
import { type Sql, sql, type Tx } from "@/lib/platform/db";
import { auditIdsOf, type CallRow } from "./find-call";

/** Redaction erases what a call was about. Its tool, digest, verdict and key stay, so a retry is still not allowed twice. */

async function erase(tx: Tx, which: Sql): Promise<number> {
  const erased = await tx.query(sql`
    update calls set title = null, content = null, output = null, redacted_at = now()
    where ${which} and redacted_at is null returning 1`);
  return erased.length;
}

/** Calls that people decided go with their tasks. A tool's definition goes with the last call that was reviewed under it. */
export async function eraseCallsOfTasks(tx: Tx, taskIds: string[]): Promise<void> {
  const theirs = sql`task_id = any(${taskIds}::uuid[])`;
  await erase(tx, theirs);
  const definitions = await tx.query(sql<DefinitionKey>`
    select distinct agent_id, definition_digest as digest from calls
    where ${theirs} and definition_digest is not null order by agent_id, digest`);
  for (const key of definitions) {
    // The ruling is tested as `ix_calls_not_approved_by_rule` has it, so that those many calls are not read.
    const users = sql`
      select from calls where agent_id = ${key.agentId} and ruling is distinct from 'approve'
        and task_id is not null and definition_digest = ${key.digest} and redacted_at is null`;
    await eraseUnusedDefinition(tx, key, users);
  }
}

/** For a call that a rule decided. False when it had been erased already. */
export async function eraseCall(tx: Tx, actor: Actor, call: CallRow): Promise<boolean> {
  if ((await erase(tx, sql`id = ${call.id}`)) === 0) return false;
  await recordAuditEvent(tx, actor, { action: "call.redacted", ...auditIdsOf(call) });
  return true;
}

/** The calls that rules decided before `cutoff`, and that still have their content. */
export const callsToErase = (organizationId: string, cutoff: Sql): Sql => sql`
  calls where organization_id = ${organizationId} and task_id is null and redacted_at is null and created_at < ${cutoff}`;

const BATCH = 1000;

/** Erases the oldest few of those, and returns how many. */
export async function eraseOldCalls(
  tx: Tx,
  actor: Actor,
  cutoff: Sql,
  retentionDays: number,
): Promise<number> {
  const oldest = sql`select id from ${callsToErase(actor.organizationId, cutoff)} order by created_at limit ${BATCH}`;
  const calls = await erase(tx, sql`id = any(array(${oldest}))`);
  if (calls > 0) await recordAuditEvent(tx, actor, { action: "calls.redacted", calls, retentionDays });
  return calls;
}
