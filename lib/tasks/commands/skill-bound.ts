import { allowed, authorMay } from "@/lib/access";
import type { Actor } from "@/lib/platform/actor";
import { type Db, type Sql, sql } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import type { Connection } from "@/lib/protocols";
import type { TaskRow } from "../find-task";

/**
 * To an agent a skill is only a description. So a message sent on a grant for one skill must be routed to
 * that skill, and must stay out of any context in which the agent remembers other work.
 */

/** Checked when the message is accepted, and again just before it goes out, since cards change. */
export function requireSkillRouting({ routesSkills }: Connection): void {
  if (routesSkills) return;
  throw new TaskbayError(
    "skill_not_routed",
    "Your access is limited to one skill, and this agent cannot be limited to one. Ask an administrator for access to the whole agent.",
  );
}

export function sharedContextRefusal(): TaskbayError {
  return new TaskbayError(
    "forbidden",
    "Your access is limited to one skill, so each task needs a conversation of its own. Start a new task.",
  );
}

/** Checks a message into a task that the actor may operate, and says whether it is bound to the skill. */
export async function checkSkillBound(
  db: Db,
  actor: Actor,
  task: TaskRow,
  connection: Connection,
): Promise<boolean> {
  await requireReadableContext(db, actor, task);
  if (task.operableFreely) return false;
  requireSkillRouting(connection);
  if (await contextHolds(db, task, sql`t.skill_id is distinct from ${task.skillId}`))
    throw sharedContextRefusal();
  return true;
}

/** Whether a message that this member wrote earlier, and that goes out only now, is bound to the task's skill. */
export function isSkillBoundFor(db: Db, task: TaskRow, membershipId: string): Promise<boolean> {
  return db.hasRows(sql`
    select from tasks t, memberships m
    where t.id = ${task.id} and t.skill_id is not null and m.id = ${membershipId}
      and not ${authorMay("m", "operate", { task: "t", anySkill: true })}`);
}

/** The agent remembers the whole context, and would tell whoever asks in any of its tasks. */
export async function requireReadableContext(db: Db, actor: Actor, task: TaskRow): Promise<void> {
  if (await contextHolds(db, task, sql`not ${allowed(actor, "read", { task: "t" })}`))
    throw new TaskbayError(
      "forbidden",
      "This conversation includes work that you have no access to. Start a new task.",
    );
}

function contextHolds(db: Db, { agentId, tenant, remoteContextId }: TaskRow, which: Sql): Promise<boolean> {
  return db.hasRows(sql`
    select from tasks t
    where agent_id = ${agentId} and tenant = ${tenant} and remote_context_id = ${remoteContextId} and ${which} limit 1`);
}
