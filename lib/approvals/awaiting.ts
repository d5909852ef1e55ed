import { memberMay } from "@/lib/access";
import { isAway, type Watch } from "@/lib/ownership";
import { type Sql, sql } from "@/lib/platform/db";
import { reread, updateRequest } from "./record";

/** Whom a request waits for, as SQL about the member `m`, the task `t` and its live request `r`. */

export const LIVE_REQUEST = sql`r.task_id = t.id and r.closed_at is null and t.hold = 'held' and r.expires_at > now()`;

const VOTES = sql`
  decisions vote join decision_revisions voted on voted.id = vote.vote_revision_id
  where voted.request_id = r.id and voted.number = r.current_revision`;

const stillCounts = (): Sql =>
  sql`(select ${memberMay("voter", "review", { task: "t" })} from memberships voter where voter.id = vote.reviewer_membership_id)`;

/** Whether their approval would bring it closer to its quorum, whoever it has been delegated to. */
function couldApprove(): Sql<boolean> {
  const seats = sql`jsonb_array_elements(r.policy_json->'teams') seat`;
  const votes = sql`(select count(*) from ${VOTES} and ${stillCounts()})`;
  const emptySeats = sql`(
    select count(*) from ${seats}
    where not exists (select from ${VOTES} and vote.team_ids_json ? (seat->>'id') and ${stillCounts()}))`;
  const required = sql`(r.policy_json->>'requiredApprovals')::int`;
  const theirSeatMayBeEmpty = sql`exists (
    select from ${seats} join team_memberships tm on tm.team_id = (seat->>'id')::uuid and tm.membership_id = m.id
    where not exists (select from ${VOTES} and vote.team_ids_json = jsonb_build_array(seat->'id') and ${stillCounts()}))`;
  return sql`(
    r.status = 'pending' and ${memberMay("m", "review", { task: "t" })}
    and m.id is distinct from r.requester_membership_id
    and ((r.policy_json->>'starterMayDecide')::boolean or m.id is distinct from t.started_by_membership_id)
    and case
      -- A vote that counts again has met the quorum, and someone has to confirm it.
      when ${votes} >= ${required} and ${emptySeats} = 0 then true
      when exists (select from ${VOTES} and vote.reviewer_membership_id = m.id) then false
      else r.assigned_membership_id is not distinct from m.id or ${required} > ${votes} + ${emptySeats}
        or ${theirSeatMayBeEmpty} end)`;
}

/** A delegated request waits for its delegate alone. If they cannot be counted on, only administrators can step in. */
export function awaitsDecision(): Sql<boolean> {
  const delegateIsThere = sql`(
    select ${memberMay("delegate", "review", { task: "t" })} and not ${isAway("delegate")}
    from memberships delegate where delegate.id = r.assigned_membership_id)`;
  return sql`(${couldApprove()}
    and (coalesce(r.assigned_membership_id, m.id) = m.id or (m.role = 'admin' and not ${delegateIsThere})))`;
}

/** Escalating a request ends its delegation, which would keep those who are reached from deciding. */
export const undecided = (): Watch => ({
  clock: sql`
    select r.id::text as subject, v.created_at as since
    from decision_requests r join decision_revisions v on v.request_id = r.id and v.number = r.current_revision
    where ${LIVE_REQUEST} and r.status = 'pending'`,
  able: () => sql`(select ${couldApprove()} from decision_requests r where ${LIVE_REQUEST})`,
  assigns: () => false,
  async makeWay(tx, { organizationId }, id, reached) {
    const request = await reread(tx, { id, organizationId });
    if (reached.some((one) => one !== request.assignedMembershipId))
      await updateRequest(tx, request, { assignedMembershipId: null });
  },
});
