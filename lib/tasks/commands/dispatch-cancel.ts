import { isFinished } from "@/lib/model/states";
import { db, type Tx } from "@/lib/platform/db";
import { withTimeout } from "@/lib/platform/deadline";
import { backoff, type JobResult } from "@/lib/platform/leases";
import type { Handler } from "@/lib/platform/outbox";
import { runtime } from "@/lib/platform/runtime";
import { AgentFailure, type Connection } from "@/lib/protocols";
import type { TaskRow } from "../find-task";
import { isOtherTaskWithSameId, reconcile } from "../following/reconcile";
import { connectionFor } from "../following/remote-task";
import { appendLocal } from "../ledger/append";
import { toEntry } from "../ledger/to-entry";
import { Attempt } from "./attempt";
import { TaskCommand } from "./entities";
import { markDispatching } from "./mark-dispatching.sql";
import { requireReachable } from "./rules";
import { settle, withdrawPending } from "./settle";

/** How long a cancel gives the review of a task that has just been found to have moved on. */
const REVIEW_FIRST_MS = 500;

export const dispatchCancel: Handler = async (message, job) => {
  const attempt = await Attempt.load(message, job);
  return attempt.dispatch(async () => {
    const connection = await connectionFor(db(), attempt.task, attempt.command.membershipId);
    await catchUp(attempt, connection);
    const plan = await attempt.step(
      "pending",
      async (tx, task): Promise<{ remoteId: string } | { next: JobResult }> => {
        const remoteId = task.projection.remoteTaskId;
        if (task.state === "TASK_STATE_CANCELED") {
          await settle(tx, task, attempt.command, { status: "succeeded", remoteTaskId: remoteId });
          return { next: "done" };
        }
        requireReachable(task.projection);
        // A send that was on its way when the cancel was accepted may have come back unsent since.
        await withdrawPending(tx, task, ["send"]);
        if (!remoteId) return { next: await cancelUnstarted(tx, task, attempt) };
        // Sent at once, the cancel would pass for the reason why the agent no longer waits for an approval.
        const movedOn = attempt.task.projection.pauseId !== task.projection.pauseId;
        if (movedOn && attempt.task.hold === "held" && job.lease.attempts <= 1)
          return { next: { againInMs: REVIEW_FIRST_MS } };
        const marked = await markDispatching(tx, job, { commandId: attempt.command.id, task });
        return marked ? { remoteId } : { next: { againInMs: 0 } };
      },
    );
    if (!plan || "next" in plan) return plan?.next ?? "done";

    try {
      const frame = await withTimeout(runtime().config.sendTimeoutMs, job.signal, (signal) =>
        connection.cancel(plan.remoteId, signal),
      );
      if (await isOtherTaskWithSameId(attempt.task, frame.event))
        throw new AgentFailure("The agent answered about another task that now has this ID.", "unknown");
      return await attempt.succeed("dispatching", await toEntry(attempt.task, frame), "command_response");
    } catch (error) {
      return attempt.fail(connection, error);
    }
  });
};

/**
 * A restarted agent may have given the ID to someone else's task since we last asked. An agent that cannot
 * say must still be possible to stop.
 */
async function catchUp({ task, job }: Attempt, connection: Connection): Promise<void> {
  const remoteId = task.projection.remoteTaskId;
  if (!remoteId || isFinished(task.state)) return;
  await reconcile({ task, remoteId, connection }, job.signal).catch((error: unknown) => {
    if (!(error instanceof AgentFailure) || job.signal.aborted) throw error;
  });
}

/** With no remote ID there is nobody to ask: wait while the first message may still yield one, else close here. */
async function cancelUnstarted(tx: Tx, task: TaskRow, { command, job }: Attempt): Promise<JobResult> {
  const openers = await tx.em.find(TaskCommand, { taskId: task.id, opensTask: true });
  const mayYieldId = ({ status, resolution }: TaskCommand): boolean =>
    status === "dispatching" || (status === "uncertain" && !resolution);
  if (openers.some(mayYieldId)) return { againInMs: backoff(job.lease.attempts, 500, 300_000) };
  const neverArrived = openers.every(({ status }) => status === "failed");
  await settle(tx, task, command, { status: "succeeded", remoteTaskId: null });
  await appendLocal(tx, task, { kind: neverArrived ? "task.withdrawn" : "task.abandoned", payload: {} });
  await tx.em.nativeUpdate(
    TaskCommand,
    { taskId: task.id, status: "failed", resolution: null },
    { resolution: "withdrawn" },
  );
  return "done";
}
