/**
 * How far a rule covers a call, from least to most. A rule approves only at `full`. A stricter rule applies
 * from `possible`, and rejects without asking from `partial`.
 *
 * - `possible`: Taskbay cannot tell, as when an argument is missing or spelled another way.
 * - `partial`: it surely covers a part, such as one item of a list or one command of a script.
 */
const COVERAGES = ["none", "possible", "partial", "full"] as const;
export type Coverage = (typeof COVERAGES)[number];

export const fullIf = (holds: boolean): Coverage => (holds ? "full" : "none");
export const possibleIf = (mayHold: boolean): Coverage => (mayHold ? "possible" : "none");
export const isCertain = (coverage: Coverage): boolean => coverage === "partial" || coverage === "full";

export const least = (coverages: Coverage[]): Coverage =>
  COVERAGES.find((coverage) => coverages.includes(coverage)) ?? "full";

export const most = (coverages: Coverage[]): Coverage =>
  COVERAGES.findLast((coverage) => coverages.includes(coverage)) ?? "none";

/** The coverage of a whole, from that of its items. A tool may take an empty list for "all" or for its default. */
export function ofItems(items: Coverage[]): Coverage {
  if (items.length === 0) return "possible";
  return least(items) === "full" ? "full" : least([most(items), "partial"]);
}
