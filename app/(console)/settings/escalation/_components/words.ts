import type { EscalationCause } from "@/lib/ownership";

export const CAUSE_WORDS: Record<EscalationCause, string> = {
  unclaimed: "Items that nobody has claimed",
  undecided: "Approvals that nobody has decided",
  overdue: "Tasks that are overdue",
};

const UNITS = [
  [86_400, "d", Infinity],
  [3600, "h", 24],
  [60, "min", 60],
  [1, "s", 60],
] as const;

/** Exact, so that a policy which is saved as it is shown stays the same. */
export function delayWords(seconds: number): string {
  const parts = UNITS.map(([size, unit, most]) => [Math.floor(seconds / size) % most, unit]);
  return (
    parts
      .filter(([count]) => count)
      .flat()
      .join(" ") || "0 min"
  );
}
