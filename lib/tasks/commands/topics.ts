/** Outbox topics. Sends and cancels have lanes of their own, so a cancel never waits behind a slow send. */
export const SEND = "task.send";
export const CANCEL = "task.cancel";
export const VERIFY = "command.verify";
/** Something happened in a task that is or was held. lib/approvals handles it. */
export const SYNC_REQUESTS = "task.review";

/** The signal that wakes whoever waits for the call that this task stands for. */
export const callMovedTopic = (taskId: string): string => `call:${taskId}`;
