"use client";

import { AlarmClock, Clock } from "lucide-react";
import { type ReactNode, useSyncExternalStore } from "react";
import { formatDuration, minutesUntil } from "./format";
import { Status } from "./status";

function everyFewSeconds(notify: () => void): () => void {
  const timer = setInterval(notify, 5000);
  return () => clearInterval(timer);
}

interface Props {
  iso: string;
  /** What the server counted, for a page whose script has not run. */
  minutes: number;
}

function useMinutesUntil({ iso, minutes }: Props): number {
  return useSyncExternalStore(
    everyFewSeconds,
    () => minutesUntil(iso),
    () => minutes,
  );
}

export function Countdown(props: Props): ReactNode {
  const left = useMinutesUntil(props);
  if (left <= 0)
    return (
      <Status
        icon={AlarmClock}
        tone="danger"
        label={left < 0 ? `${formatDuration(-left * 60)} over` : "Time is up"}
      />
    );
  return (
    <Status icon={Clock} tone={left <= 60 ? "warning" : "ink"} label={`${formatDuration(left * 60)} left`} />
  );
}

export function Elapsed(props: Props): ReactNode {
  const past = -useMinutesUntil(props);
  return past > 0 ? `${formatDuration(past * 60)} ago` : "Just now";
}
