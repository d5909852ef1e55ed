import { requireCaller, requireMayCall } from "@/lib/access";
import { judgeCall } from "@/lib/approvals";
import { receiptSigner } from "@/lib/audit";
import type { Actor } from "@/lib/platform/actor";
import { db, transaction } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { allowedAnswer, answer, type Asking } from "./answer";
import { type CallRow, readableCall } from "./find-call";
import { findRetried } from "./find-earlier";
import { putToPeople } from "./put-to-people";
import { readAsk } from "./read-ask";
import { recordRuling } from "./record-ruling";
import type { AskInput, CallView } from "./schemas";
import { toCallView } from "./views";
import { beginWait } from "./waiting";

interface AskOptions {
  /** Names one attempt, so that an answer which was lost can be fetched again. */
  idempotencyKey?: string;
  /** Aborts when the caller hangs up. */
  gone?: AbortSignal;
}

/** Puts a tool call to Taskbay, or asks again about one. Answers once it is decided, or `waitSeconds` have passed. */
export async function askCall(
  actor: Actor,
  input: AskInput,
  { idempotencyKey, gone }: AskOptions = {},
): Promise<CallView> {
  const ask = readAsk(requireCaller(actor), input, idempotencyKey);
  await requireMayCall(db(), ask.caller);
  return route({ ask, gone, sign: await receiptSigner() }, (input.waitSeconds ?? 0) * 1000);
}

async function route(asking: Asking, waitMs: number): Promise<CallView> {
  const { ask } = asking;
  const { id, caller, tool: name, content } = ask;
  const retried = await findRetried(db(), ask);
  if (retried) return awaitAnswer(asking, retried, waitMs);

  const judgement = await judgeCall(db(), caller.organizationId, caller.token.agentId, {
    id,
    name,
    args: content.args,
  });
  const outcome = judgement.terms.automatic;
  if (!outcome) return awaitAnswer(asking, await putToPeople(ask, judgement), waitMs);

  if (asking.gone?.aborted)
    throw new TaskbayError("invalid_request", "The caller hung up, so nothing was decided.");
  if (!(await recordRuling(ask, { outcome, rules: judgement.rules }))) return route(asking, waitMs);
  const call = await readableCall(db(), caller, id);
  return outcome === "approve" ? allowedAnswer(db(), asking, call) : toCallView(call);
}

async function awaitAnswer(asking: Asking, call: CallRow, waitMs: number): Promise<CallView> {
  const look = (stayMs: number): Promise<CallView> => transaction((tx) => answer(tx, asking, call, stayMs));
  if (!call.taskId || waitMs === 0) return look(0);
  const wait = beginWait(call.taskId, waitMs, asking.gone);
  try {
    const first = await look(waitMs);
    if (first.status !== "pending") return first;
    await wait.over;
    // The key may have been replaced meanwhile.
    asking.sign = await receiptSigner();
    return await look(0);
  } finally {
    wait.end();
  }
}
