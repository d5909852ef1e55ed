import type { InboxItem } from "@/lib/inbox";

const HOUR = 60;
const DAY = 24 * HOUR;

/**
 * The heading over an item. Lists go by deadline and then by the longest wait, so each heading comes once.
 * `minutes` is until the deadline, or else until the wait began, and so negative for the past.
 */
export function groupOf(
  { deadline, waitingSince }: Pick<InboxItem, "deadline" | "waitingSince">,
  minutes: number,
): string {
  if (deadline) {
    if (minutes <= 0) return "Overdue";
    return minutes <= HOUR ? "Due within the hour" : minutes <= DAY ? "Due within a day" : "Due later";
  }
  if (!waitingSince) return "Nothing to do now";
  return minutes < -DAY
    ? "Waiting for over a day"
    : minutes < -HOUR
      ? "Waiting for over an hour"
      : "New in the last hour";
}
