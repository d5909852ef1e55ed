import { memberMay, requireScope } from "@/lib/access";
import { recordAuditEvent } from "@/lib/audit";
import type { MemberActor } from "@/lib/platform/actor";
import { type Db, db, type Sql, sql, transaction } from "@/lib/platform/db";
import { iso } from "@/lib/platform/db/pages";
import { markChanged } from "@/lib/platform/freshness";
import { readFutureMoment } from "@/lib/platform/typed-time";
import { Absence } from "./entities";
import type { AbsenceView, GoAway } from "./schemas";

/** Who is there to act. Both questions take aliases of the query that asks. */

const LASTS = sql`coalesce(until, 'infinity') > now()`;

export function isAway(member: string): Sql<boolean> {
  return sql`exists (select from member_absences where id = ${sql.ref(`${member}.id`)} and ${LASTS})`;
}

/** The ID of the task's owner, or null if it has none who can be counted on. */
export function availableOwner(task: string): Sql<string | null> {
  return sql`(
    select holder.id from task_assignments held join memberships holder on holder.id = held.assignee_membership_id
    where held.task_id = ${sql.ref(`${task}.id`)} and ${memberMay("holder", "operate", { task, asOwner: true })}
      and not ${isAway("holder")})`;
}

export async function getAbsence({ membershipId }: MemberActor, from: Db = db()): Promise<AbsenceView> {
  const [absence] = await from.query(sql<AbsenceView>`
    select true as away, ${iso("until")} as until from member_absences where id = ${membershipId} and ${LASTS}`);
  return absence ?? { away: false, until: null };
}

export async function goAway(actor: MemberActor, input: GoAway): Promise<AbsenceView> {
  const { membershipId, organizationId } = actor;
  requireScope(actor, "operate");
  return transaction(async (tx) => {
    const until = input.until ? readFutureMoment(input.until, input.timeZone, tx.now, "end") : null;
    await tx.em.upsert(Absence, { id: membershipId, organizationId, until });
    await recordAuditEvent(tx, actor, {
      action: "member.away",
      membershipId,
      until: until?.toISOString() ?? null,
    });
    markChanged(tx, organizationId);
    return getAbsence(actor, tx);
  });
}

export async function comeBack(actor: MemberActor): Promise<AbsenceView> {
  const { membershipId, organizationId } = actor;
  requireScope(actor, "operate");
  return transaction(async (tx) => {
    if (await tx.em.nativeDelete(Absence, membershipId))
      await recordAuditEvent(tx, actor, { action: "member.back", membershipId });
    markChanged(tx, organizationId);
    return getAbsence(actor, tx);
  });
}
