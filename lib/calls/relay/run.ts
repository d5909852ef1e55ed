import { type Caller, requireMayCall } from "@/lib/access";
import { confirmCallRan } from "@/lib/approvals";
import { receiptSigner } from "@/lib/audit";
import { db, dbOutsidePool, prepared, type Sql, sql, transaction } from "@/lib/platform/db";
import { notFound } from "@/lib/platform/errors";
import { protectIntegers, restoreIntegers } from "@/lib/platform/exact-integers";
import { markChanged } from "@/lib/platform/freshness";
import type { JsonObject } from "@/lib/platform/json";
import { logFailure } from "@/lib/platform/outage";
import { allowedAnswer, wasRestoredSince } from "../answer";
import { Call } from "../entities";
import { KEYLESS_DECISION_MS, lockCall, readableCall } from "../find-call";
import type { CallContent } from "../read-ask";
import { isWithin, runLeaseMs } from "../rules";
import type { CallView } from "../schemas";
import { toCallView } from "../views";

/**
 * What becomes of a relayed call once it is allowed. The process that runs it holds a lease, so a call with no result and
 * no lease has an unknown outcome. Nobody ever takes it over.
 */

const leaseEnd = (): Sql<Date> => sql`now() + ${runLeaseMs()}::float8 * interval '1 millisecond'`;

export interface RelayedCall {
  call: CallView;
  /** Null once the server has moved, since no tool there is the one that was judged. */
  definitionDigest: string | null;
  running: boolean;
  resultOwed: boolean;
  /** Null until the gateway has stored one, and once the call is redacted. */
  output: unknown;
}

export async function readRelayedCall(caller: Caller, id: string): Promise<RelayedCall> {
  const row = await readableCall(db(), caller, id);
  if (!row.relayed) throw notFound("call");
  // Read after the lease, so that a call which ends in between is not taken for one that was lost.
  const { output } = await db().queryOne(
    sql<{ output: string | null }>`select output from calls where id = ${id}`,
  );
  const definitionDigest = row.serverMoved ? null : row.definitionDigest;
  const { resultOwed, runningUntil, now } = row;
  const running = !!runningUntil && runningUntil > now;
  return {
    call: toCallView(row),
    definitionDigest,
    resultOwed,
    running,
    output: JSON.parse(protectIntegers(output ?? "null")),
  };
}

/** Renews the lease until the returned function is called. */
export function holdRun(id: string): () => Promise<void> {
  const renew = (): Promise<unknown> =>
    dbOutsidePool()
      .query(sql`update calls set running_until = ${leaseEnd()} where id = ${id} and running_until > now()`)
      .catch((error: unknown) => logFailure(error, "could not renew the lease of a running call"));
  const timer = setInterval(renew, runLeaseMs() / 3).unref();
  return async () => {
    clearInterval(timer);
    await db().query(
      prepared(sql`update calls set running_until = now() - interval '1 millisecond' where id = ${id}`),
    );
  };
}

export async function setResultOwed(id: string, owed: boolean): Promise<void> {
  await db().query(prepared(sql`update calls set result_owed = ${owed} where id = ${id}`));
}

/** `unfinished` is for a tool that asks for input or goes on as a task. `not_run` is for a server that turned it away. */
export type RunEnding = "succeeded" | "failed" | "unfinished" | "not_run";

/** The first final result stands. */
export async function storeOutput(
  caller: Caller,
  call: CallView,
  ending: RunEnding,
  output: unknown,
): Promise<void> {
  const isFinal = ending !== "unfinished";
  const ran = isFinal && ending !== "not_run";
  const store = prepared(sql`
    update calls set output = case when redacted_at is null then ${restoreIntegers(JSON.stringify(output))} end,
      ok = ${ran ? ending === "succeeded" : null}, reported_at = case when ${isFinal} then now() end
    where id = ${call.id} and reported_at is null returning 1`);
  const { approvalId, taskId, agentId } = call;
  if (!approvalId || !taskId) return void (await db().query(store));
  await transaction(async (tx) => {
    const { organizationId } = caller;
    await lockCall(tx, caller, call);
    if ((await tx.hasRows(store)) && ran)
      await confirmCallRan(
        tx,
        { id: approvalId, taskId, agentId, organizationId },
        { failed: ending === "failed" },
      );
    markChanged(tx, organizationId);
  });
}

/**
 * Lets a tool that asked for input go on, with the arguments that were allowed. `question` is the output that asked, and
 * whoever comes first takes it away. Null for everyone else, and once it has waited as long as an approval would.
 */
export async function continueRun(
  caller: Caller,
  known: CallView,
  question: unknown,
): Promise<(CallView & { proposedArgs: JsonObject }) | null> {
  const sign = await receiptSigner();
  return transaction(async (tx) => {
    const { call } = await lockCall(tx, caller, known);
    await requireMayCall(tx, caller);
    const [asked] = await tx.query(sql<{ content: string }>`
      select content from calls where id = ${call.id} and reported_at is null and output = ${restoreIntegers(JSON.stringify(question))}`);
    if (
      !asked ||
      !isWithin(KEYLESS_DECISION_MS, call.runningUntil, call.now) ||
      (await wasRestoredSince(tx, call))
    )
      return null;
    const runningUntil = new Date(tx.now.getTime() + runLeaseMs());
    await tx.em.nativeUpdate(Call, call.id, { output: null, runningUntil, resultOwed: true });
    const content: CallContent = JSON.parse(asked.content);
    const asking = { ask: { caller, attemptDigest: null, content }, sign };
    return {
      ...(await allowedAnswer(tx, asking, { ...call, answeredAt: tx.now })),
      proposedArgs: content.args,
    };
  });
}
