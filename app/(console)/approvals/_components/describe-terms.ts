import type { Terms } from "@/lib/approvals";
import { plural } from "@/lib/platform/plural";

export function describeTerms({
  automatic,
  requiredApprovals,
  teams,
}: Pick<Terms, "automatic" | "requiredApprovals" | "teams">): string {
  if (automatic) return automatic === "approve" ? "Approved by a rule" : "Rejected by a rule";
  const seats = teams.map(({ name }) => `one from ${name}`).join(" and ");
  return `${plural(requiredApprovals, "approval")}${seats && `, ${seats}`}`;
}
