import type { EscalationCause } from "@/lib/ownership";

export const CAUSE_WORDS: Record<EscalationCause, string> = {
  unclaimed: "Waiting tasks that nobody has claimed",
  undecided: "Requests that nobody has decided",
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

/** Why a step will not reach anyone, given the agents to which none of its people has access. */
export function skippedWords(agents: string[] = []): string | undefined {
  if (agents.length === 0) return undefined;
  const names = agents.length > 3 ? [...agents.slice(0, 2), `${agents.length - 2} more agents`] : agents;
  return `This step is skipped for ${new Intl.ListFormat("en").format(names)}, because nobody it goes to has enough access.`;
}
