import { brokenAt, readChain } from "@/lib/audit";
import { type Db, db, only, type Sql, sql } from "@/lib/platform/db";
import { iso } from "@/lib/platform/db/pages";
import { digestOf } from "@/lib/platform/ids";
import { verifyContents } from "./contents";

interface Sealed {
  what: string;
  table: string;
  /** Space-separated. */
  columns: string;
  which?: Sql;
}

/**
 * Each of these events carries the digest of a row, which ties the row to the audit chain. A stored format,
 * which docs/reference/formats.md specifies: what an old row hashes to can never change.
 */
const SEALED = {
  "approval.opened": {
    what: "request",
    table: "decision_requests",
    columns:
      "task_id agent_id pause_id replaces_id kind dialect title summary risk offer_json basis_json policy_json requester_user_id requester_membership_id expires_at created_at",
  },
  "approval.revised": {
    what: "revision",
    table: "decision_revisions",
    columns: "request_id number action_json digest author_type author_membership_id created_at",
  },
  "approval.decided": {
    what: "decision",
    table: "decisions",
    columns:
      "request_id outcome rationale revision_id revision_digest vote_revision_id reviewer_user_id reviewer_membership_id team_ids_json delegate_membership_id created_at",
  },
  "approval.executed": {
    what: "execution",
    table: "decision_executions",
    columns: "request_id decision_id revision_id revision_digest command_id message_id created_at",
  },
  "approval.closed": {
    what: "ending of the request",
    table: "decision_requests",
    columns: "status lapse current_revision closed_at",
    which: sql`closed_at is not null`,
  },
} satisfies Record<string, Sealed>;

async function sealsOf(db: Db, { table, columns }: Sealed, ids: string[]): Promise<Map<string, string>> {
  const pairs = ["id", "organization_id", ...columns.split(" ")].map(
    (name) => sql`${sql.lit(name)}, ${name.endsWith("_at") ? iso(name) : sql.ref(name)}`,
  );
  const rows = await db.query(sql<{ id: string; content: unknown }>`
    select id, json_build_object(${sql.join(pairs)}) as content from ${sql.table(table)} where id = any(${ids}::uuid[])`);
  return new Map(rows.map(({ id, content }) => [id, digestOf(content)]));
}

/** Reads the row back, so that what is sealed is what the database holds. */
export async function sealRow<Action extends keyof typeof SEALED>(
  db: Db,
  action: Action,
  recordId: string,
): Promise<{ action: Action; recordId: string; seal: string }> {
  return { action, recordId, seal: only([...(await sealsOf(db, SEALED[action], [recordId])).values()]) };
}

/** Compares the rows with the first `facts` events, whose chain has been verified. Throws at the first difference. */
export async function verifySeals(organizationId: string, facts: number): Promise<void> {
  for (const [action, sealed] of Object.entries<Sealed>(SEALED)) {
    const { what, table, which = sql`true` } = sealed;
    for await (const batch of readChain(organizationId, { upTo: facts, where: sql`f.action = ${action}` })) {
      const claims = batch.flatMap(({ position, details }) =>
        "seal" in details ? { position, ...details } : [],
      );
      const found = await sealsOf(
        db(),
        sealed,
        claims.map(({ recordId }) => recordId),
      );
      for (const { position, recordId, seal } of claims) {
        if (found.get(recordId) !== seal)
          throw brokenAt(
            position,
            `the ${what} ${recordId} was ${found.has(recordId) ? "changed" : "removed"}`,
          );
      }
    }
    const [stray] = await db().query(sql<{ id: string }>`
      select id::text from ${sql.table(table)} where organization_id = ${organizationId} and ${which}
      except select details_json->>'recordId' from security_audit_events
        where organization_id = ${organizationId} and action = ${action}
      limit 1`);
    if (stray)
      throw brokenAt(facts + 1, `the ${what} ${stray.id} was inserted, and no audit event records it`);
  }
  await verifyContents(organizationId, facts + 1);
}
