import { type DOMAttributes, useEffect, useState } from "react";
import type { Entry } from "./row";

/** How long a list stays still after a finger has left it. */
const AFTER_TOUCH_MS = 3000;

export interface StableRows {
  rows: (Entry & { gone: boolean })[];
  /** How many wait to be let in. */
  unseen: number;
  still: boolean;
  /** For the element that holds the rows. */
  handlers: DOMAttributes<HTMLElement>;
}

/**
 * While a pointer is on the list, no row comes, goes or moves: each only shows its latest state. The list catches
 * up when the pointer leaves, or when its owner steps to another item.
 */
export function useStableRows(entries: Entry[], steps: number): StableRows {
  const [held, setHeld] = useState<Entry[] | null>(null);
  const [liftedAt, setLiftedAt] = useState<number | null>(null);
  const [seenSteps, setSeenSteps] = useState(steps);
  if (steps !== seenSteps) {
    setSeenSteps(steps);
    setHeld(null);
  }

  useEffect(() => {
    if (liftedAt === null) return;
    const timer = setTimeout(() => setHeld(null), AFTER_TOUCH_MS);
    return () => clearTimeout(timer);
  }, [liftedAt]);

  function hold(): void {
    setHeld((before) => before ?? entries);
    setLiftedAt(null);
  }

  const latest = new Map(entries.map((entry) => [entry.taskId, entry]));
  const rows = (held ?? entries).map((row) => ({
    ...(latest.get(row.taskId) ?? row),
    group: row.group,
    gone: !latest.has(row.taskId),
  }));
  return {
    rows,
    unseen: entries.length - rows.filter(({ gone }) => !gone).length,
    still: held !== null,
    handlers: {
      onPointerMove: hold,
      onPointerDown: hold,
      onPointerLeave: ({ pointerType, timeStamp }) =>
        pointerType === "touch" ? setLiftedAt(timeStamp) : setHeld(null),
    },
  };
}
