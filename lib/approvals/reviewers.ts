import { distinctName, memberMay, type NamedMember } from "@/lib/access";
import { type MemberActor, systemActor } from "@/lib/platform/actor";
import { type Db, db, only, sql } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { readableTask, type TaskRow } from "@/lib/tasks";
import { readableRequest, type RequestRow } from "./find-request";
import { missingFrom, shortfallOf, teamIdsSql, type Voter, voteWouldHelp } from "./quorum";
import { whyBarred, hasVoted, votesOn } from "./rules";
import type { ApprovalView, Reviewers } from "./schemas";

export type Reviewer = Voter & NamedMember;

/** A task, or what a policy says of the tasks that it matches. */
interface ReviewTarget extends Pick<
  TaskRow,
  "organizationId" | "agentId" | "skillId" | "startedByMembershipId"
> {
  id: string | null;
}

/** Everyone whose role and grants let them review it, by name. */
export function reviewersOf(db: Db, target: ReviewTarget): Promise<Reviewer[]> {
  return db.query(sql`
    select m.id as membership_id, u.display_name as name, ${distinctName("m.id")} as distinct_name,
      ${teamIdsSql(sql`m.id`)} as team_ids
    from memberships m join users u on u.id = m.user_id, (
      select ${target.id}::uuid as id, ${target.agentId}::uuid as agent_id, ${target.skillId}::text as skill_id,
        ${target.startedByMembershipId}::uuid as started_by_membership_id) t
    where m.organization_id = ${target.organizationId} and ${memberMay("m", "review", { task: "t" })}
    order by lower(u.display_name), m.id`);
}

/** Those who could still add a vote. */
export async function remainingReviewers(db: Db, task: TaskRow, request: RequestRow): Promise<Reviewer[]> {
  const teams = request.policyJson.teams.map(({ id }) => id);
  return (await reviewersOf(db, task))
    .filter(({ membershipId }) => !whyBarred(request, membershipId) && !hasVoted(request, membershipId))
    .map((one) => ({ ...one, teamIds: teams.filter((id) => one.teamIds.includes(id)) }));
}

/** Set when all who could still approve the request would not be enough. */
export async function shortfallOn(db: Db, task: TaskRow, id: string): Promise<string | null> {
  const request = await readableRequest(db, systemActor(task.organizationId), id);
  const candidates = await remainingReviewers(db, task, request);
  return shortfallOf(db, request.policyJson, [...votesOn(request), ...candidates]);
}

export async function listReviewers(actor: MemberActor, id: string): Promise<Reviewers> {
  const request = await readableRequest(db(), actor, id);
  if (!request.reviewable)
    throw new TaskbayError("forbidden", "Only its reviewers see who else may decide a request.");
  const candidates = await remainingReviewers(db(), await readableTask(db(), actor, request.taskId), request);
  const needed = await db().query(sql<{ id: string }>`
    select m.id from decision_requests r join tasks t on t.id = r.task_id, memberships m
    where r.id = ${request.id} and m.id = any(${candidates.map((one) => one.membershipId)}::uuid[]) and ${voteWouldHelp("m")}`);
  const neededIds = new Set(needed.map(({ id }) => id));
  return {
    items: candidates.map((one) => ({ ...one, needed: neededIds.has(one.membershipId) })),
    shortfall: await shortfallOf(db(), request.policyJson, [...votesOn(request), ...candidates]),
  };
}

export async function teamIdsOf(db: Db, membershipId: string): Promise<string[]> {
  return only(await db.query(sql<Voter>`select ${teamIdsSql(sql`${membershipId}`)} as team_ids`)).teamIds;
}

/** How many approvals would still be missing after the actor's own, and after their edit, which voids the others. */
export async function approvalsMissingAfterVote(
  { membershipId }: MemberActor,
  { policy, decisions }: ApprovalView,
): Promise<{ approve: number; edit: number }> {
  const votes = decisions.filter(({ counts }) => counts);
  const own = { teamIds: await teamIdsOf(db(), membershipId) };
  const voted = votes.some(({ reviewer }) => reviewer?.membershipId === membershipId);
  const [approved, edited] = await Promise.all([
    missingFrom(db(), policy, voted ? votes : [...votes, own]),
    missingFrom(db(), policy, [own]),
  ]);
  return { approve: approved.approvals, edit: edited.approvals };
}

/** The IDs of the votes that brought the request no closer, because it was waiting for a team that the voter is not in. */
export async function surplusVotes({ policy, decisions }: ApprovalView): Promise<string[]> {
  const votes = policy.teams.length > 0 ? decisions.filter(({ counts }) => counts) : [];
  const surplus = [];
  let missing = policy.requiredApprovals;
  for (const [at, { id }] of votes.entries()) {
    const { approvals } = await missingFrom(db(), policy, votes.slice(0, at + 1));
    if (approvals === missing) surplus.push(id);
    missing = approvals;
  }
  return surplus;
}
