import type { RequiredEntityData } from "@mikro-orm/core";
import type { Tx } from "@/lib/platform/db";
import { enqueue } from "@/lib/platform/outbox";
import { type TaskRow, touchTask } from "../find-task";
import { append } from "../ledger/append";
import type { TaskRef, WireEntry } from "../ledger/entry";
import { TaskCommand } from "./entities";
import { CANCEL, SEND } from "./topics";

type NewCommand = Omit<RequiredEntityData<TaskCommand>, "id" | "organizationId" | "taskId" | "skillId"> & {
  id: string;
};

/** The one way to make a command: its row, its message in the ledger, and its job. The caller holds the task's lock. */
export async function queueCommand(
  tx: Tx,
  task: TaskRef & Pick<TaskRow, "skillId">,
  command: NewCommand,
  message?: WireEntry,
): Promise<void> {
  const { id: taskId, organizationId, skillId } = task;
  const { id, action } = command;
  await tx.em.insert(TaskCommand, { ...command, organizationId, taskId, skillId });
  if (message) await append(tx, [{ task, entry: message, source: "local", key: id, requestId: id }]);
  else await touchTask(tx, task);
  const topic = action === "send" ? SEND : CANCEL;
  await enqueue(tx, { organizationId, topic, aggregateType: "task", aggregateId: taskId, subjectId: id });
}
