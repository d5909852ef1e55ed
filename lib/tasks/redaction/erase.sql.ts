import { rowsLike, type Sql, sql, type Tx } from "@/lib/platform/db";
import { park } from "@/lib/platform/leases";
import { scheduleRemoval } from "@/lib/platform/objects/register.sql";
import { OUTBOX } from "@/lib/platform/outbox";
import { CANCEL, SEND, VERIFY } from "../commands/topics";
import type { TaskRow } from "../find-task";
import { SUBSCRIPTIONS } from "../following/subscriptions";
import { EMPTY_PROJECTION, type Projection } from "../projection/projection";
import { clearProjections } from "../projection/write.sql";

/** Each statement here serves a whole batch of one organization's finished tasks, whose locks the caller holds. */

const TITLE = "Redacted task";
/** An error can quote what it is about. Where a row had one, it still shows that it did. */
export const WITHOUT_ERROR = sql`last_error = case when last_error is not null then 'The reason was redacted.' end`;

/** All that is remembered: how and when it ended, and the IDs by which the agent's copy is recognized. */
function tombstoneOf({ kind, state, condition, remoteContextId, projection, ...task }: TaskRow): Projection {
  return {
    ...EMPTY_PROJECTION,
    redacted: true,
    kind,
    title: TITLE,
    state,
    condition,
    remoteTaskId: projection.remoteTaskId,
    remoteContextId,
    updatedAt: task.updatedAt.toISOString(),
    finishedAt: task.terminalAt?.toISOString() ?? null,
  };
}

export async function erase(tx: Tx, organizationId: string, tasks: TaskRow[]): Promise<void> {
  const ids = tasks.map(({ id }) => id);
  const theirs = sql`any(${ids}::uuid[])`;
  // The hold stays, since the agent of an abandoned task may still take any message in its context for an approval.
  await tx.query(sql`
    update tasks set version = version + 1, redacted_at = now(), title = ${TITLE}, event_count = 0,
      chunk_position = null, last_snapshot_key = null
    where id = ${theirs}`);
  await endJobs(tx, theirs);

  await tx.query(sql`delete from task_events where task_id = ${theirs}`);
  await tx.query(sql`delete from task_search where id = ${theirs}`);
  await clearProjections(tx, ids);
  const tombstones = tasks.map((task) => ({
    task_id: task.id,
    projection_version: task.projectionVersion,
    organization_id: organizationId,
    state_json: tombstoneOf(task),
  }));
  await tx.query(sql`insert into task_projections select * from ${rowsLike("task_projections", tombstones)}`);
  // A command keeps its key and its status, so that a retry of its request is still not sent again.
  await tx.query(sql`
    update task_commands set payload_object_key = null, last_check = null, ${WITHOUT_ERROR} where task_id = ${theirs}`);

  const objects = await tx.query(
    sql<{ digest: string }>`delete from task_objects where task_id = ${theirs} returning digest`,
  );
  const digests = objects.map(({ digest }) => digest);
  await scheduleRemoval(tx, organizationId, digests, ids);
}

export const taskAndCommandIds = (theirs: Sql): Sql => sql`array(
  select id from tasks where id = ${theirs} union all select id from task_commands where task_id = ${theirs})`;

/** A job that has lost its lease writes nothing more, not even its error. */
async function endJobs(tx: Tx, theirs: Sql): Promise<void> {
  await park(
    tx,
    OUTBOX,
    sql`aggregate_id = any(${taskAndCommandIds(theirs)}) and topic = any(${[SEND, CANCEL, VERIFY]}::text[])
      and status in ('pending', 'processing')`,
  );
  await park(tx, SUBSCRIPTIONS, sql`task_id = ${theirs} and coalesce(lease_until, available_at) is not null`);
  for (const table of ["task_subscriptions", "task_push_registrations"])
    await tx.query(
      sql`update ${sql.table(table)} set ${WITHOUT_ERROR} where task_id = ${theirs} and last_error is not null`,
    );
}
