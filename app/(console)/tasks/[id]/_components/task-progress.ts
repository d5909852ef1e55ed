import type { CommandView, TaskView } from "@/lib/tasks";

export const isUnderWay = ({ status }: CommandView): boolean =>
  status === "pending" || status === "dispatching";

/** A message then starts a follow-up. */
export const needsFollowUp = ({ finishedAt, condition }: TaskView): boolean =>
  finishedAt !== null || condition === "lost";
