import { plural } from "@/lib/platform/plural";
import type { Wordings } from "./phrases";

const ENDINGS: Record<string, string> = {
  TASK_STATE_COMPLETED: "completed the task",
  TASK_STATE_FAILED: "reported that the task failed",
  TASK_STATE_CANCELED: "cancelled the task",
  TASK_STATE_REJECTED: "rejected the task",
};

const COMMANDS = { send: "a message", cancelTask: "a request to cancel" };

const sent = ({ commandAction }: { commandAction?: keyof typeof COMMANDS }): string =>
  commandAction ? COMMANDS[commandAction] : "a message or a request to cancel";

export const taskEventWording = {
  "task.started": ["Task started", () => "started the task"],
  "task.message_sent": ["Message sent", () => "sent a message"],
  "task.cancel_requested": ["Cancel requested", () => "asked the agent to cancel"],
  "task.paused": [
    "Agent waiting",
    ({ state }) =>
      state === "TASK_STATE_AUTH_REQUIRED"
        ? "stopped to wait for a sign-in"
        : "stopped to wait for an answer",
  ],
  "task.finished": ["Task finished", ({ state }) => ENDINGS[state] ?? "ended the task"],
  "task.lost": ["Task lost", () => "lost the task"],
  "task.abandoned": ["Task abandoned", () => "abandoned the task"],
  "task.imported": ["Task tracked", () => "began to track a task that was started elsewhere"],
  "task.rebuilt": ["Task rebuilt", () => "rebuilt the task from its event log"],
  "task.redacted": [
    "Task redacted",
    ({ retentionDays }) =>
      retentionDays
        ? `redacted the task, because finished tasks are kept for ${plural(retentionDays, "day")}`
        : "redacted the task",
  ],
  "task.exported": ["Task exported", () => "exported the task"],
  "command.succeeded": [
    "Message or cancel delivered",
    (command, { agent }) => `delivered ${sent(command)} to ${agent}`,
  ],
  "command.failed": [
    "Message or cancel not delivered",
    (command, { agent }) => `could not deliver ${sent(command)} to ${agent}`,
  ],
  "command.uncertain": [
    "Delivery uncertain",
    (command, { agent }) => `could not tell whether ${sent(command)} reached ${agent}`,
  ],
  "command.dismissed": ["Delivery problem dismissed", () => "dismissed a failed or uncertain delivery"],
  "command.resent": ["Message or cancel sent again", (command) => `sent ${sent(command)} again`],
} satisfies Partial<Wordings>;
