import { plural } from "@/lib/platform/plural";
import { inUtc, type Wordings } from "./phrases";

const CAUSES: Record<string, string> = {
  unclaimed: "unclaimed tasks",
  undecided: "undecided requests",
  overdue: "overdue tasks",
};

export const ownershipEventWording = {
  "task.claimed": ["Task claimed", () => "claimed the task"],
  "task.assigned": ["Task assigned", (_, { subject }) => `assigned the task to ${subject}`],
  "task.released": [
    "Task released",
    (_, { actor, subject }) => (actor === subject ? "released the task" : `took the task from ${subject}`),
  ],
  "task.due_set": ["Due time set", ({ dueAt }) => `set the task to be due at ${inUtc(dueAt)}`],
  "task.due_cleared": ["Due time cleared", () => "cleared the task's due time"],
  "task.escalated": [
    "Task escalated",
    ({ cause, step, reached = [] }, { subject }) =>
      reached.length > 0
        ? `escalated the task to ${subject} (${cause}, step ${step})`
        : `skipped ${subject} in escalating the task (${cause}, step ${step})`,
  ],
  "task.note_added": ["Note added", () => "added a note"],
  "member.away": [
    "Marked away",
    ({ until }) => (until ? `marked themselves away until ${inUtc(until)}` : "marked themselves away"),
  ],
  "member.back": ["Marked back", () => "marked themselves back"],
  "escalation.saved": [
    "Escalation policy saved",
    ({ cause, steps = [] }) => `set ${plural(steps.length, "step")} of escalation for ${CAUSES[cause]}`,
  ],
  "escalation.deleted": [
    "Escalation policy deleted",
    ({ cause }) => `deleted an escalation policy for ${CAUSES[cause]}`,
  ],
} satisfies Partial<Wordings>;
