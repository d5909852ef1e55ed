import { memberMay } from "@/lib/access";
import { type Db, type Sql, sql } from "@/lib/platform/db";
import type { Voter } from "./quorum";

export interface Reviewer extends Voter {
  membershipId: string;
  name: string;
}

/** A task, or what a policy says of the tasks that it matches. */
interface Scope {
  id: string | null;
  organizationId: string;
  agentId: string;
  skillId: string | null;
  startedByMembershipId: string | null;
}

export function teamsOf(membershipId: Sql): Sql {
  return sql`(select coalesce(json_agg(team_id order by team_id), '[]') from team_memberships where membership_id = ${membershipId})`;
}

/** Everyone whose role and grants let them review it, by name. */
export function reviewersOf(db: Db, scope: Scope): Promise<Reviewer[]> {
  return db.query(sql`
    select m.id as membership_id, u.display_name as name, ${teamsOf(sql`m.id`)} as team_ids
    from memberships m join users u on u.id = m.user_id, (
      select ${scope.id}::uuid as id, ${scope.agentId}::uuid as agent_id, ${scope.skillId}::text as skill_id,
        ${scope.startedByMembershipId}::uuid as started_by_membership_id) t
    where m.organization_id = ${scope.organizationId} and ${memberMay("m", "review", { task: "t" })}
    order by lower(u.display_name), m.id`);
}
