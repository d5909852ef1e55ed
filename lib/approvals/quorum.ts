import { plural } from "@/lib/platform/plural";
import type { Team, Terms } from "./policies/schemas";

export interface Voter {
  teamIds: string[];
}

export interface Missing {
  approvals: number;
  teams: Team[];
}

/**
 * What these people leave unmet. Each fills at most one team's seat, so someone in two teams is moved to
 * the seat that nobody else can fill (an augmenting path).
 */
export function missingFrom(
  { requiredApprovals, teams }: Pick<Terms, "requiredApprovals" | "teams">,
  voters: Voter[],
): Missing {
  const seats = new Map<Voter, Team>();
  function seat(team: Team, asked: Set<Voter>): boolean {
    return voters.some((voter) => {
      if (asked.has(voter) || !voter.teamIds.includes(team.id)) return false;
      asked.add(voter);
      const taken = seats.get(voter);
      if (taken && !seat(taken, asked)) return false;
      seats.set(voter, team);
      return true;
    });
  }
  const empty = teams.filter((team) => !seat(team, new Set()));
  return { approvals: Math.max(requiredApprovals - voters.length, empty.length), teams: empty };
}

/** Null when these people, all approving, would be enough. */
export function shortfallOf(terms: Parameters<typeof missingFrom>[0], people: Voter[]): string | null {
  const { approvals, teams } = missingFrom(terms, people);
  if (approvals === 0) return null;
  if (teams.length > 0) return `Nobody is left to approve for ${teams.map(({ name }) => name).join(" or ")}.`;
  const needed = plural(terms.requiredApprovals, "approval");
  return `It takes ${needed}, and ${people.length === 0 ? "nobody" : `only ${people.length}`} can give one.`;
}
