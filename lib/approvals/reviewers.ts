import { memberMay } from "@/lib/access";
import { type MemberActor, systemActor } from "@/lib/platform/actor";
import { type Db, db, type Sql, sql } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { readableTask, type TaskRow } from "@/lib/tasks";
import { readableRequest, type RequestRow } from "./find-request";
import { shortfallOf, type Voter } from "./quorum";
import { barOn, hasVoted, votesOn } from "./rules";
import type { Reviewers } from "./schemas";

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

/** Those who could still add a vote. */
export async function candidatesFor(db: Db, task: TaskRow, request: RequestRow): Promise<Reviewer[]> {
  const teams = request.policyJson.teams.map(({ id }) => id);
  return (await reviewersOf(db, task))
    .filter(({ membershipId }) => !barOn(request, membershipId) && !hasVoted(request, membershipId))
    .map((one) => ({ ...one, teamIds: teams.filter((id) => one.teamIds.includes(id)) }));
}

/** Set when all who could still approve the request would not be enough. */
export async function shortfallOn(db: Db, task: TaskRow, id: string): Promise<string | null> {
  const request = await readableRequest(db, systemActor(task.organizationId), id);
  return shortfallOf(request.policyJson, [...votesOn(request), ...(await candidatesFor(db, task, request))]);
}

export async function listReviewers(actor: MemberActor, id: string): Promise<Reviewers> {
  const request = await readableRequest(db(), actor, id);
  if (!request.reviewable)
    throw new TaskbayError("forbidden", "Only its reviewers see who else may decide a request.");
  const items = await candidatesFor(db(), await readableTask(db(), actor, request.taskId), request);
  return { items, shortfall: shortfallOf(request.policyJson, [...votesOn(request), ...items]) };
}
