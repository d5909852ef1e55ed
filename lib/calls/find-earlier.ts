import { type Db, prepared, type Sql, sql } from "@/lib/platform/db";
import { type CallRow, selectCalls } from "./find-call";
import type { Ask } from "./read-ask";
import { answersKeylessRetry, isTurnedDown, requireSameCall } from "./rules";

export interface Earlier {
  /** The call that this ask is a retry of. */
  retried?: CallRow;
  /** The same call, which people turned down the last time that they saw it. */
  turnedDown?: CallRow;
}

/** What the caller has asked before that bears on this ask. */
export async function findEarlier(db: Db, ask: Ask): Promise<Earlier> {
  const { caller, keyDigest, attemptDigest, fingerprint } = ask;
  const own = (which: Sql): Sql =>
    sql`(select id from calls where token_id = ${caller.token.id} and ${which})`;
  const found = await db.query(
    prepared(
      selectCalls(
        caller,
        sql`and c.id in (${own(sql`key_digest = ${keyDigest}`)}, ${own(sql`attempt_digest = ${attemptDigest}`)},
          ${own(sql`fingerprint = ${fingerprint} and task_id is not null order by id desc limit 1`)},
          ${own(sql`fingerprint = ${fingerprint} and task_id is not null and key_digest is null order by id desc limit 1`)})
        order by c.id desc`,
      ),
    ),
  );
  const named = found.filter(
    (call) =>
      (keyDigest && call.keyDigest === keyDigest) || (attemptDigest && call.attemptDigest === attemptDigest),
  );
  for (const call of named) requireSameCall(call, ask);
  const reviewed = found.filter((call) => call.taskId && call.fingerprint === fingerprint);
  return {
    retried: named[0] ?? (keyDigest ? undefined : reviewed.find(answersKeylessRetry)),
    turnedDown: reviewed.slice(0, 1).find(isTurnedDown),
  };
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
