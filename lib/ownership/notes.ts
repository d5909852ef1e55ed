import { allowed, namedMember, namedMembers } from "@/lib/access";
import { recordAuditEvent } from "@/lib/audit";
import type { Actor, MemberActor } from "@/lib/platform/actor";
import { type Db, db, lockKey, only, type Sql, sql, transaction } from "@/lib/platform/db";
import { iso, newestFirst } from "@/lib/platform/db/pages";
import { TaskbayError } from "@/lib/platform/errors";
import { markChanged } from "@/lib/platform/freshness";
import { requireSameRequest } from "@/lib/platform/idempotency";
import { digestOf, newId } from "@/lib/platform/ids";
import type { Page, PageQuery } from "@/lib/platform/paging";
import { raise, readableTask, type TaskRow } from "@/lib/tasks";
import { auditIdsOfTask } from "./change-assignment";
import { TaskNote } from "./entities";
import { mentionsIn } from "./mentions";
import { colleaguesOn } from "./queries";
import type { NoteView } from "./schemas";

/** Notes stand outside the ledger, which is all that a message to an agent is made from. */

function selectNotes(which: Sql): Sql<NoteView> {
  return sql`
    select n.id, n.task_id, ${namedMember("n.author_membership_id")} as author, n.body,
      ${namedMembers("n.mentions_json")} as mentions, ${iso("n.created_at")} as created_at
    from task_notes n where ${which}`;
}

export async function listNotes(actor: Actor, taskId: string, page: PageQuery): Promise<Page<NoteView>> {
  const task = await readableTask(db(), actor, taskId);
  return newestFirst(selectNotes(sql`n.task_id = ${task.id}`), page);
}

/** Those who operate the task, and those who review it. */
export async function mayAddNote(
  actor: Actor,
  task: Pick<TaskRow, "id" | "operable">,
  from: Db = db(),
): Promise<boolean> {
  const reviews = sql`select from tasks t where id = ${task.id} and ${allowed(actor, "review", { task: "t" })}`;
  return task.operable || (await from.query(reviews)).length > 0;
}

export function addNote(
  actor: MemberActor,
  taskId: string,
  body: string,
  idempotencyKey?: string,
): Promise<NoteView> {
  const { organizationId, membershipId } = actor;
  const id = newId();
  const noteKey = idempotencyKey ?? id;
  return transaction(async (tx) => {
    const task = await readableTask(tx, actor, taskId);
    if (!(await mayAddNote(actor, task, tx)))
      throw new TaskbayError("forbidden", "You may read this task's notes, but not add one.");

    await lockKey(tx, "note", organizationId, noteKey);
    const earlier = await tx.em.findOne(TaskNote, { organizationId, noteKey });
    if (earlier) {
      requireSameRequest(
        { membershipId: earlier.authorMembershipId, payloadDigest: digestOf([earlier.taskId, earlier.body]) },
        { membershipId, payloadDigest: digestOf([task.id, body]) },
      );
    } else {
      const mentionsJson = mentionsIn(body, await colleaguesOn(tx, task)).filter(
        (one) => one !== membershipId,
      );
      await tx.em.insert(TaskNote, {
        id,
        organizationId,
        taskId: task.id,
        authorMembershipId: membershipId,
        noteKey,
        body,
        mentionsJson,
      });
      await recordAuditEvent(tx, actor, { action: "task.note_added", ...auditIdsOfTask(task), noteId: id });
      if (mentionsJson.length > 0)
        await raise(tx, actor, task, { kind: "note.mentioned", membershipIds: mentionsJson });
      markChanged(tx, organizationId);
    }
    return only(await tx.query(selectNotes(sql`n.id = ${earlier?.id ?? id}`)));
  });
}
