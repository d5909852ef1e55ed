/** The states of a task. They are stored, and have A2A 1.0's names whatever the agent speaks. */

export const TASK_STATES = [
  "TASK_STATE_UNSPECIFIED",
  "TASK_STATE_SUBMITTED",
  "TASK_STATE_WORKING",
  "TASK_STATE_INPUT_REQUIRED",
  "TASK_STATE_AUTH_REQUIRED",
  "TASK_STATE_COMPLETED",
  "TASK_STATE_FAILED",
  "TASK_STATE_CANCELED",
  "TASK_STATE_REJECTED",
] as const;
export type TaskState = (typeof TASK_STATES)[number];

const RUNNING_STATES: TaskState[] = ["TASK_STATE_SUBMITTED", "TASK_STATE_WORKING"];
export const PAUSED_STATES: TaskState[] = ["TASK_STATE_INPUT_REQUIRED", "TASK_STATE_AUTH_REQUIRED"];
const FINISHED_STATES: TaskState[] = [
  "TASK_STATE_COMPLETED",
  "TASK_STATE_FAILED",
  "TASK_STATE_CANCELED",
  "TASK_STATE_REJECTED",
];

export const isRunning = (state: TaskState): boolean => RUNNING_STATES.includes(state);
export const isPaused = (state: TaskState): boolean => PAUSED_STATES.includes(state);
export const isFinished = (state: TaskState): boolean => FINISHED_STATES.includes(state);
