import { isFinished, type TaskState } from "@/lib/model/states";
import type { Change, Projection } from "./projection";

/** How many pauses, and how many sent messages, a projection keeps. */
export const REMEMBERED = 50;

/** A step of the fold being worked out. `task` is a copy whose arrays are replaced, never changed. */
export interface Draft {
  task: Projection;
  changes: Change[];
  at: string;
  /** Whether the event could not be stored just as it came. */
  altered: boolean;
}

export function enter({ task, at }: Draft, state: TaskState): void {
  task.state = state;
  task.pauseId = null;
  task.resumedFrom = null;
  if (!isFinished(state)) return;
  task.finishedAt = at;
  task.sightings = [];
}
