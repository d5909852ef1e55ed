import { memberMay } from "@/lib/access";
import { isAway } from "@/lib/ownership";
import { type Sql, sql } from "@/lib/platform/db";
import { voteWouldHelp } from "./quorum";

/** Whom a request waits for, as SQL about the member `m`, the task `t` and its live request `r`. */

export const LIVE_REQUEST = sql`r.task_id = t.id and r.closed_at is null and t.hold = 'held' and r.expires_at > now()`;

export const IS_DELEGATE = sql`r.assigned_membership_id is not distinct from m.id`;

export function mayDecide(member: string): Sql<boolean> {
  const id = sql.ref(`${member}.id`);
  return sql`(
    r.status = 'pending' and ${memberMay(member, "review", { task: "t" })}
    and ${id} is distinct from r.requester_membership_id
    and ((r.policy_json->>'starterMayDecide')::boolean or ${id} is distinct from t.started_by_membership_id))`;
}

/** A delegation keeps the other reviewers out only while the delegate is there, and their approval would count. */
export function delegateDecidesAlone(): Sql<boolean> {
  return sql`coalesce((
    select ${mayDecide("delegate")} and not ${isAway("delegate")} and ${voteWouldHelp("delegate")}
    from memberships delegate where delegate.id = r.assigned_membership_id), false)`;
}

export function awaitsDecision(): Sql<boolean> {
  return sql`(${mayDecide("m")} and (${IS_DELEGATE} or (${voteWouldHelp("m")} and not ${delegateDecidesAlone()})))`;
}
