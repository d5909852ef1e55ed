"use client";

import { useEffect } from "react";

/** Whoever looks at a task has read what they were told about it. Not an action, which would queue ahead of theirs. */
export function MarkSeen({ taskId, unread }: { taskId: string; unread: number }): null {
  useEffect(() => {
    if (unread === 0) return;
    // A tab that was left open on a desk must not keep a phone from ringing.
    const signs = ["pointermove", "pointerdown", "keydown"];
    const stop = new AbortController();
    function mark(): void {
      stop.abort();
      fetch("/api/v1/notifications/read", { method: "POST", body: JSON.stringify({ taskId }) }).catch(
        () => null,
      );
    }
    for (const sign of signs) document.addEventListener(sign, mark, { signal: stop.signal });
    return () => stop.abort();
  }, [taskId, unread]);
  return null;
}
