import { setTimeout as sleep } from "node:timers/promises";
import type { Caller } from "@/lib/access";
import { receiptSigner } from "@/lib/audit";
import { db, prepared, sql } from "@/lib/platform/db";
import { backoff } from "@/lib/platform/leases";
import { awaitAnswer, route } from "../ask";
import { KEYLESS_DECISION_MS, readableCall } from "../find-call";
import { type Ask, readAsk } from "../read-ask";
import type { AskInput, CallView } from "../schemas";
import { toCallView } from "../views";

/** A relayed call is one that a gateway runs for its client. A client's retry has a new ID, so it is known by its content. */

/**
 * As `askCall` with no wait. The status is `spent` for the retry of a call whose result the client has not been given,
 * and for one whose twin still runs at `waitUntil`. The gateway has checked that the caller may call.
 */
export async function askToRelay(
  caller: Caller,
  input: AskInput,
  gone: AbortSignal,
  waitUntil: number,
): Promise<CallView> {
  const ask = readAsk(caller, input, { relayed: true });
  for (const { id } of await ruledCallsWithResultOwed(ask))
    if (await clientMissedResult(id, gone, waitUntil))
      return toCallView(await readableCall(db(), caller, id));
  return route({ ask, gone, sign: await receiptSigner() }, 0);
}

function ruledCallsWithResultOwed({ caller, fingerprint }: Ask): Promise<{ id: string }[]> {
  return db().query(
    prepared(sql`
    select id from calls where token_id = ${caller.token.id} and fingerprint = ${fingerprint} and result_owed
      and task_id is null and running_until > now() - ${sql.lit(KEYLESS_DECISION_MS)} * interval '1 millisecond'
    order by id desc`),
  );
}

/** The same call again may be a retry or be meant twice. That shows when the first ends: its client has the result, or not. */
async function clientMissedResult(id: string, gone: AbortSignal, waitUntil: number): Promise<boolean> {
  for (let looks = 0; !gone.aborted && Date.now() < waitUntil; looks++) {
    const { owed, running } = await db().queryOne(
      prepared(sql<{ owed: boolean; running: boolean }>`
      select result_owed as owed, running_until > now() as running from calls where id = ${id}`),
    );
    if (!owed || !running) return owed;
    await pauseWhileRunning(looks);
  }
  return true;
}

/** Few callers wait for a call that another is running, so they look again instead of every call sending a signal. */
export const pauseWhileRunning = (looks: number): Promise<void> => sleep(backoff(looks + 1, 10, 1000));

type CallKey = Pick<CallView, "id" | "taskId">;

/** Waits up to `ms` for people. It hands nothing out, so that the gateway can first see that the tool is there and unchanged. */
export async function awaitDecision(
  caller: Caller,
  call: CallKey,
  ms: number,
  gone: AbortSignal,
): Promise<CallView> {
  const ask = { caller, attemptDigest: null };
  return awaitAnswer({ ask, gone, sign: await receiptSigner(), onlyLooks: true }, call, ms);
}

/** The status is `allowed` for the one who gets the approval. */
export async function takeApproval(caller: Caller, call: CallKey, gone: AbortSignal): Promise<CallView> {
  return awaitAnswer({ ask: { caller, attemptDigest: null }, gone, sign: await receiptSigner() }, call, 0);
}
