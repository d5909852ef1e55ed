import { isFinished, type TaskState } from "@/lib/model/states";
import type { Alteration } from "@/lib/protocols";
import type { ContentChange, Projection } from "./projection";

/** How many pauses, and how many sent messages, a projection keeps. */
export const MAX_REMEMBERED = 50;

/** A step of the fold being worked out. `task` is a copy whose arrays are replaced, never changed. */
export interface FoldStep {
  task: Projection;
  changes: ContentChange[];
  at: string;
  altered: Alteration;
}

export function enterState({ task, at }: FoldStep, state: TaskState): void {
  task.state = state;
  task.pauseId = null;
  task.resumedFrom = null;
  if (!isFinished(state)) return;
  task.finishedAt = at;
  task.sightings = [];
}
