import { brokenAt } from "@/lib/audit";
import { type Action, sectionsOf, withValues } from "@/lib/model/actions";
import { likenessOf } from "@/lib/model/likeness";
import { db, only, type Sql, sql, type Tx } from "@/lib/platform/db";
import { digestOf } from "@/lib/platform/ids";

/**
 * A call's arguments can be whole files, with secrets in them, so redaction must be able to erase them. A revision can
 * never change. So the revision of a call holds the digest and an outline with no arguments, and the rest is stored beside it.
 */

/** The whole action of the revision with this alias, or its outline once it has been redacted. */
export function actionOf(revision: string): Sql<Action> {
  const v = sql.table(revision);
  return sql`coalesce((select action_json from revision_contents where id = ${v}.id), ${v}.action_json)`;
}

/** Any other action is small. */
export const contentBytesOf = (revisionId: string): Sql<number> =>
  sql`coalesce((select bytes from revision_contents where id = ${sql.ref(revisionId)}), 0)`;

export const outlineOf = (action: Action): Action =>
  withValues(
    action,
    sectionsOf(action).map(() => ({})),
  );

export async function storeContent(
  tx: Tx,
  revision: { id: string; organizationId: string },
  action: Action,
  { title, summary }: { title: string; summary: string },
): Promise<void> {
  // As text, because PostgreSQL's JSON functions refuse a NUL, which a file can have.
  const json = JSON.stringify(action);
  const likeness = JSON.stringify(likenessOf(only(sectionsOf(action))));
  await tx.query(sql`
    insert into revision_contents (id, organization_id, action_json, likeness_json, title, summary, bytes)
    values (${revision.id}, ${revision.organizationId}, ${json}::text::json, ${likeness}::text::jsonb, ${title}, ${summary},
      ${Buffer.byteLength(json)})`);
}

export async function eraseContents(tx: Tx, taskIds: string[]): Promise<void> {
  await tx.query(sql`
    delete from revision_contents where id in (
      select v.id from decision_requests r join decision_revisions v on v.request_id = r.id
      where r.task_id = any(${taskIds}::uuid[]))`);
}

/** A revision's digest is sealed, so this ties its content to the audit chain. It reads few at a time, as each can be large. */
export async function verifyContents(organizationId: string, position: number): Promise<void> {
  for (let after: string | undefined, more = true; more;) {
    const revisions = await db().query(sql<{ id: string; digest: string; action: Action | null }>`
      select v.id, v.digest, (select action_json from revision_contents where id = v.id) as action
      from decision_revisions v join decision_requests r on r.id = v.request_id join tasks t on t.id = r.task_id
      where v.organization_id = ${organizationId} and ${after ? sql`v.id > ${after}` : sql`true`}
        and r.dialect = 'call' and t.redacted_at is null
      order by v.id limit 20`);
    const wrong = revisions.find(({ digest, action }) => digestOf(action) !== digest);
    if (wrong)
      throw brokenAt(
        position,
        `the arguments of the revision ${wrong.id} were ${wrong.action ? "changed" : "removed"}`,
      );
    after = revisions.at(-1)?.id;
    more = after !== undefined;
  }
}
