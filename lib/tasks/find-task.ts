import { allowed, requireOperable } from "@/lib/access";
import type { Actor } from "@/lib/platform/actor";
import {
  type Db,
  prepared,
  type Row,
  type Sql,
  sql,
  transaction,
  tryTransaction,
  type Tx,
} from "@/lib/platform/db";
import { notFound } from "@/lib/platform/errors";
import { markChanged } from "@/lib/platform/freshness";
import { isId } from "@/lib/platform/ids";
import { isLockTimeout } from "@/lib/platform/outage";
import type { Task } from "./entities";
import type { TaskRef } from "./ledger/entry";
import { type Projection, storedProjection } from "./projection/projection";

export type TaskRow = Row<Task> & {
  projection: Projection;
  operable: boolean;
  /** Whether the actor may operate it by more than a grant for its skill. */
  operableFreely: boolean;
};

/** `which` names them by their keys. */
export async function readableTasks(db: Db, actor: Actor, which: Sql): Promise<TaskRow[]> {
  const tasks = await db.query(
    prepared(sql<Omit<TaskRow, "projection"> & { projection: Projection | null }>`
    select t.*, p.state_json as projection, ${allowed(actor, "operate", { task: "t" })} as operable,
      ${allowed(actor, "operate", { task: "t", anySkill: true })} as operable_freely
    from tasks t left join task_projections p on p.task_id = t.id and p.projection_version = t.projection_version
    where ${which} and ${allowed(actor, "read", { task: "t" })}`),
  );
  return tasks.map((task) => ({
    ...task,
    projection: storedProjection(task.projection, task.chunkPosition),
  }));
}

export async function readableTask(db: Db, actor: Actor, id: string): Promise<TaskRow> {
  const [task] = isId(id) ? await readableTasks(db, actor, sql`t.id = ${id}`) : [];
  if (!task) throw notFound("task");
  return task;
}

export async function operableTask(db: Db, actor: Actor, id: string): Promise<TaskRow> {
  const task = await readableTask(db, actor, id);
  requireOperable(actor, task);
  return task;
}

/** The task's row is the first lock of every transaction that touches its ledger, commands or subscription. */
export async function lockTask(tx: Tx, actor: Actor, id: string): Promise<TaskRow> {
  // Locked before it is read: a statement that waits for the row would join it to the projection of before.
  if (isId(id))
    await tx.query(
      sql`select from tasks t where id = ${id} and ${allowed(actor, "read", { task: "t" })} for no key update`,
    );
  return operableTask(tx, actor, id);
}

/**
 * Runs `change` under the locks of the tasks `t` that `which` names: for all that are free at once, then for each of
 * the others. False if one stayed locked, and was left out.
 */
export async function changeTasks(
  which: Sql,
  change: (tx: Tx, ids: string[]) => Promise<void>,
): Promise<boolean> {
  const skipped = await transaction(async (tx) => {
    const tasks = await tx.query(sql<{ id: string; taken: boolean }>`
      with taken as materialized (select id from tasks t where ${which} for no key update skip locked)
      select id, id in (table taken) as taken from tasks t where ${which}`);
    const takenIds = tasks.flatMap(({ id, taken }) => (taken ? id : []));
    await change(tx, takenIds);
    return tasks.filter(({ taken }) => !taken);
  });
  let complete = true;
  for (const { id } of skipped) {
    await tryTransaction(async (tx) => {
      const held = await tx.query(sql`select from tasks t where id = ${id} and ${which} for no key update`);
      if (held.length > 0) await change(tx, [id]);
    }).catch((error: unknown) => {
      if (!isLockTimeout(error)) throw error;
      complete = false;
    });
  }
  return complete;
}

/** For a change that the task's page shows but its ledger does not record. */
export async function touchTask(tx: Tx, task: TaskRef): Promise<void> {
  await tx.query(sql`update tasks set version = version + 1 where id = ${task.id}`);
  markChanged(tx, task.organizationId);
}
