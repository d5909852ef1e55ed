import { type Db, prepared, type Sql, sql } from "@/lib/platform/db";
import { type CallRow, selectCalls } from "./find-call";
import type { Ask } from "./read-ask";
import { answersKeylessRetry, requireSameCall } from "./rules";

/** The call that this ask is a retry of: by its key, by its Idempotency-Key, or with no key by its content. */
export async function findRetried(db: Db, ask: Ask): Promise<CallRow | undefined> {
  const { caller, keyDigest, attemptDigest, fingerprint } = ask;
  const own = (which: Sql): Sql =>
    sql`(select id from calls where token_id = ${caller.token.id} and ${which})`;
  const byName = sql`${own(sql`key_digest = ${keyDigest}`)}, ${own(sql`attempt_digest = ${attemptDigest}`)},
    ${own(sql`answered_attempt_digest = ${attemptDigest} and task_id is not null limit 1`)}`;
  const byContent =
    own(sql`fingerprint = ${keyDigest ? null : fingerprint} and task_id is not null and key_digest is null
    order by id desc limit 1`);
  const found = await db.query(prepared(selectCalls(caller, sql`and c.id in (${byName}, ${byContent})`)));
  const named = found.filter(
    (call) =>
      (keyDigest && call.keyDigest === keyDigest) ||
      (attemptDigest && [call.attemptDigest, call.answeredAttemptDigest].includes(attemptDigest)),
  );
  for (const call of named) requireSameCall(call, ask);
  return named[0] ?? found.find(answersKeylessRetry);
}

/** The caller's last reviewed call of this tool in this session, if reviewers asked for changes to it. */
export async function findChangesRequested(
  db: Db,
  { caller, tool, session }: Ask,
): Promise<CallRow | undefined> {
  const [last] = await db.query(
    selectCalls(
      caller,
      sql`and c.id = (
        select id from (select * from calls where token_id = ${caller.token.id} order by id desc limit 200) recent
        where task_id is not null and tool = ${tool} and session is not distinct from ${session} order by id desc limit 1)`,
    ),
  );
  return last?.verdict === "changes_requested" ? last : undefined;
}
