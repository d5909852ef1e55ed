import { type Action, sectionsOf } from "@/lib/model/actions";
import { asksForApproval } from "@/lib/model/asks";
import { mayBeSameTool } from "@/lib/model/likeness";
import { type Db, type Sql, sql } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import type { TaskRow } from "@/lib/tasks";
import { invalidAction } from "./check-action";
import { changesValueOf, repeats, sharesCall } from "./compare-actions";
import type { RequestRow } from "./find-request";
import { recentRefusalOfCall } from "./turned-down-calls";

/** A no is final for its proposal. This file knows which proposals have had one, and what that rules out. */

/** An agent's proposal that was rejected, sent back for changes, or left to expire. */
interface TurnedDown {
  requestId: string;
  pauseId: string;
  title: string;
  expired: boolean;
  byPerson: boolean;
  takesRefusal: boolean;
  /** What the agent proposed, and each edit of that. */
  actions: Action[];
  /** Whether the agent has had the refusal or, if it takes none, any message since. */
  agentKnows: boolean;
  /** Whether the agent has proposed nothing on another pause since. */
  isLatest: boolean;
}

/** Newest first. */
function turnedDownIn(db: Db, task: TaskRow): Promise<TurnedDown[]> {
  const takesRefusal = sql`r.offer_json->>'refusal' <> 'none'`;
  const fromAgent = sql`other.task_id = r.task_id and other.requester_membership_id is null`;
  return db.query(sql`
    select r.id as request_id, r.pause_id, r.title, r.status = 'expired' as expired, ${takesRefusal} as takes_refusal,
      exists (select from decisions d where d.request_id = r.id and d.reviewer_user_id is not null
        and d.outcome in ('reject', 'request_changes')) as by_person,
      (select json_agg(v.action_json) from decision_requests other join decision_revisions v on v.request_id = other.id
        where ${fromAgent} and other.pause_id = r.pause_id) as actions,
      exists (
        select from task_commands c where c.task_id = r.task_id and c.action = 'send' and c.status = 'succeeded'
          and (c.approval_id = r.id or c.pause_id = r.pause_id or (not ${takesRefusal} and c.created_at > r.closed_at))
      ) as agent_knows,
      not exists (
        select from decision_requests other where ${fromAgent} and other.sequence > r.sequence and other.pause_id <> r.pause_id
      ) as is_latest
    from decision_requests r
    where r.task_id = ${task.id} and r.requester_membership_id is null
      and r.status in ('rejected', 'changes_requested', 'expired')
    order by r.sequence desc`);
}

export async function earlierRefusalOf(
  db: Db,
  task: TaskRow,
  action: Action,
): Promise<TurnedDown | undefined> {
  return (await turnedDownIn(db, task)).find(({ actions }) => actions.some((one) => sharesCall(one, action)));
}

/**
 * A call can be reworded in endless ways, so after a person's no, no rule approves that tool again in the task.
 * A request that a person opened names no tool, so a no to that counts for all of them.
 */
export async function personRefusedToolOf(db: Db, task: TaskRow, action: Action): Promise<boolean> {
  if ((await turnedDownByHand(db, task, sql`true`)).length > 0) return true;
  const toolsOf = (one: Action): (string | null)[] => sectionsOf(one).map(({ tool }) => tool);
  const refused = (await turnedDownIn(db, task)).flatMap(({ byPerson, actions }) =>
    byPerson ? actions : [],
  );
  return refused.flatMap(toolsOf).some((tool) => toolsOf(action).some((asked) => mayBeSameTool(asked, tool)));
}

/**
 * The no that answers the task's present pause. A pause under a new ID is still the same proposal if it has one of
 * the same calls and the agent has not been told. One that cannot be read may be the proposal before it.
 */
export async function refusalInForce(db: Db, task: TaskRow): Promise<TurnedDown | undefined> {
  const { ask, pauseId } = task.projection;
  if (!pauseId || !asksForApproval(ask)) return undefined;
  const inForce = (await turnedDownIn(db, task)).filter((earlier) => {
    if (earlier.pauseId === pauseId) return true;
    if (ask?.type !== "proposal") return earlier.isLatest || !earlier.agentKnows;
    // A message such as "Go ahead" takes its meaning from the title.
    if ("text" in ask.proposal.action && ask.proposal.title !== earlier.title) return false;
    return !earlier.agentKnows && earlier.actions.some((one) => sharesCall(one, ask.proposal.action));
  });
  return inForce.find(({ expired }) => !expired) ?? inForce[0];
}

/** What people wrote, by default for this pause, and reviewers rejected or sent back. */
export async function turnedDownByHand(
  db: Db,
  task: TaskRow,
  when: Sql = sql`r.pause_id is not distinct from ${task.projection.pauseId}`,
): Promise<Action[]> {
  const revisions = await db.query(sql<{ action: Action }>`
    select v.action_json as action
    from decision_requests r join decisions d on d.request_id = r.id join decision_revisions v on v.id = d.revision_id
    where r.task_id = ${task.id} and ${when}
      and r.requester_membership_id is not null and r.closed_at is not null and r.lapse is distinct from 'stricter_policy'
      and d.outcome in ('reject', 'request_changes')`);
  return revisions.map(({ action }) => action);
}

interface Proposed {
  byHand: boolean;
  action: Action;
}

/** Why this may not be approved on the task's present pause, or null if no earlier answer stands in its way. */
export async function turnedDownError(
  db: Db,
  task: TaskRow,
  { byHand, action }: Proposed,
): Promise<TaskbayError | null> {
  const refused = await refusalInForce(db, task);
  if (!byHand)
    return refused
      ? new TaskbayError("approval_closed", "Reviewers have already turned down this proposal.")
      : null;
  // An agent that takes a refusal is owed that one, and could read any other answer as a yes.
  if (refused?.takesRefusal)
    return new TaskbayError(
      "task_held",
      "The agent's proposal was turned down, and the agent must get that decision before anything else. To stop the task, cancel it.",
    );
  // Nobody said no to what merely expired, so a person may ask for it again.
  const rejected = refused && !refused.expired ? refused.actions : [];
  // Taskbay cannot tell which answers a framework would take for a yes to its calls.
  if (rejected.some((action) => "calls" in action))
    return new TaskbayError(
      "task_held",
      "These calls were turned down, and the agent could take any answer for a yes. Cancel the task to stop it.",
    );
  if ([...rejected, ...(await turnedDownByHand(db, task))].some((earlier) => repeats(action, earlier)))
    return invalidAction("Reviewers have turned this down already. Ask for something else.");
  return rejected.length > 0 && "text" in action && action.data !== null
    ? invalidAction(
        "The agent reads a message's data as a decision, and its proposal was rejected. Leave the data out.",
      )
    : null;
}

/** An edit cannot bring back what reviewers have turned down, unless the request itself repeats that. */
export async function requireEditNotTurnedDown(
  db: Db,
  task: TaskRow,
  request: RequestRow,
  edit: Action,
): Promise<void> {
  const bringsBack = async (): Promise<boolean> => {
    if (request.dialect === "call") {
      const refusedId = await recentRefusalOfCall(db, task.agentId, edit);
      return !!refusedId && refusedId !== (await recentRefusalOfCall(db, task.agentId, request.action));
    }
    const rejected = (await turnedDownIn(db, task)).flatMap(({ expired, actions }) =>
      expired ? [] : actions,
    );
    return rejected.some((one) => sharesCall(one, edit) && !sharesCall(one, request.action));
  };
  if (await bringsBack())
    throw invalidAction(
      "Reviewers have turned these values down already. Only the agent can ask for them again.",
    );
}

export async function requireNotTurnedDown(db: Db, task: TaskRow, proposed: Proposed): Promise<void> {
  const objection = await turnedDownError(db, task, proposed);
  if (objection) throw objection;
}

/**
 * Whether a person's answer to a rejected proposal leaves that proposal's values as they are. With the stamp of an
 * approval on it, the agent would go ahead with them.
 */
export async function keepsRejectedValues(db: Db, task: TaskRow, request: RequestRow): Promise<boolean> {
  const refused = request.requester && (await refusalInForce(db, task));
  return (
    !!refused && !refused.expired && !refused.actions.every((one) => changesValueOf(request.action, one))
  );
}
