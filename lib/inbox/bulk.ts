import { assignTask, claimTask, releaseTask, setDue } from "@/lib/ownership";
import type { MemberActor } from "@/lib/platform/actor";
import { digestOf } from "@/lib/platform/ids";
import { toProblem } from "@/lib/platform/problem";
import { abandonTask, cancelTask } from "@/lib/tasks";
import type { Bulk, BulkResult } from "./schemas";
import { snooze, unsnooze } from "./snooze";

const WITHOUT_INPUT = { claim: claimTask, release: releaseTask, abandon: abandonTask, wake: unsnooze };

/** Does one thing to several tasks, each in its own transaction, so that one refusal stops no other. */
export async function actOnTasks(
  actor: MemberActor,
  bulk: Bulk,
  idempotencyKey?: string,
): Promise<BulkResult[]> {
  const results: BulkResult[] = [];
  for (const taskId of new Set(bulk.taskIds)) {
    const result = await actOnTask(actor, taskId, bulk, idempotencyKey).catch((error: unknown) => {
      const { code, detail } = toProblem(error);
      return { taskId, ok: false, code, detail };
    });
    results.push(result);
  }
  return results;
}

export async function actOnTask(
  actor: MemberActor,
  taskId: string,
  bulk: Bulk,
  key?: string,
): Promise<BulkResult> {
  let detail: string | null = null;
  if (bulk.action === "assign") await assignTask(actor, taskId, bulk.membershipId);
  else if (bulk.action === "due") await setDue(actor, taskId, bulk);
  else if (bulk.action === "cancel") await cancelTask(actor, taskId, key && digestOf([key, taskId]));
  else if (bulk.action !== "snooze") await WITHOUT_INPUT[bulk.action](actor, taskId);
  else if ((await snooze(actor, taskId, bulk)).shortened)
    detail = "It comes back sooner, ahead of its deadline.";
  return { taskId, ok: true, code: null, detail };
}
