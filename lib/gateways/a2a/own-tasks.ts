import { allowed, type Caller } from "@/lib/access";
import type { TaskState } from "@/lib/model/states";
import { type Db, prepared, type Sql, sql } from "@/lib/platform/db";
import { notFound } from "@/lib/platform/errors";
import { isId } from "@/lib/platform/ids";
import { readableTask, type TaskRow } from "@/lib/tasks";

/** The tasks that a client's token started, and the state in which the client sees each. */

export type OwnTask = TaskRow & {
  contextId: string;
  shownState: TaskState;
  /** The request for the present hold, open or closed. */
  request: { id: string; status: string; isDeliveryUnknown: boolean } | null;
};

const SENDS = sql`select from task_commands c where c.task_id = t.id and c.action = 'send'`;
const UNDER_WAY = sql`c.status in ('pending', 'dispatching')`;
/** A first message that failed and left its task open was a person's second try, after one that may have arrived. */
const MAY_HAVE_ARRIVED = sql`c.resolution is null and (c.status = 'uncertain' or (c.status = 'failed' and c.opens_task))`;
const PAUSE_ID = sql`(select state_json ->> 'pauseId' from task_projections
  where task_id = t.id and projection_version = t.projection_version)`;

/** A2A's unspecified state stands for an outcome that Taskbay does not know. */
export const SHOWN_STATE = sql`case
  when t.terminal_at is not null then t.state
  when t.condition = 'lost' then 'TASK_STATE_UNSPECIFIED'
  when t.hold is not null then 'TASK_STATE_WORKING'
  when exists (${SENDS} and ${UNDER_WAY} and not c.opens_task) then 'TASK_STATE_WORKING'
  when exists (${SENDS} and ${MAY_HAVE_ARRIVED} and c.pause_id is not distinct from ${PAUSE_ID})
    then 'TASK_STATE_UNSPECIFIED'
  when t.state = 'TASK_STATE_UNSPECIFIED' then 'TASK_STATE_SUBMITTED'
  else t.state end`;

/** The FROM and WHERE for them, as `t` and `g`. */
export function ownTasks(actor: Caller): Sql {
  return sql`from gateway_tasks g join tasks t on t.id = g.task_id
    where g.token_id = ${actor.token.id} and ${allowed(actor, "read", { task: "t" })}`;
}

export async function ownTask(db: Db, actor: Caller, id: string): Promise<OwnTask> {
  const found = sql<Omit<OwnTask, keyof TaskRow>>`
    select g.context_id, ${SHOWN_STATE} as shown_state, (
      select json_build_object('id', r.id, 'status', r.status,
        'isDeliveryUnknown', exists (${SENDS} and c.approval_id = r.id and c.status = 'uncertain'))
      from decision_requests r
      where r.task_id = t.id and t.hold = 'held' and (r.closed_at is null or r.pause_id = ${PAUSE_ID})
      order by r.sequence desc limit 1) as request
    ${ownTasks(actor)} and t.id = ${id}`;
  const [own] = isId(id) ? await db.query(prepared(found)) : [];
  if (!own) throw notFound("task");
  return { ...(await readableTask(db, actor, id)), ...own };
}

/** The newest task that has the agent's context for this conversation, or else one that may be about to get it. */
export async function taskToFollow(
  db: Db,
  actor: Caller,
  contextId: string,
): Promise<{ id: string; hasContext: boolean } | undefined> {
  const [task] = await db.query(sql<{ id: string; hasContext: boolean }>`
    select t.id, t.remote_context_id is not null as has_context ${ownTasks(actor)} and g.context_id = ${contextId}
      and (t.remote_context_id is not null or exists (${SENDS} and ${UNDER_WAY} and c.opens_task))
    order by has_context desc, t.id desc limit 1`);
  return task;
}
