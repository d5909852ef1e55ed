import { type Author, recordAuditEvent } from "@/lib/audit";
import type { Role } from "@/lib/platform/actor";
import { type Db, sql, type Tx } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { enqueueUngrouped } from "@/lib/platform/outbox";
import { lockAccess } from "./administer";
import { JoinRequest, Membership } from "./entities";
import { findById } from "./find-by-id";
import { currentIssuer } from "./issuer";
import { LOCAL_IDENTITY, userExists } from "./local";

/** What every way of joining, changing and leaving has in common. */

export function requireMember(db: Db, { organizationId }: Author, id: string): Promise<Membership> {
  const member = sql<Membership>`
    select * from memberships m
    where id = ${id} and organization_id = ${organizationId} and enabled and ${userExists("m.user_id")}`;
  return findById(db, "member", id, member);
}

/** For a setting that names someone to turn to. */
export async function requirePerson(db: Db, author: Author, id: string): Promise<void> {
  if ((await requireMember(db, author, id)).serviceAccount)
    throw new TaskbayError(
      "invalid_request",
      "Choose a person. A service account is never asked or notified.",
    );
}

/** Makes the user a member with this role, whatever they were. Returns the membership's ID. */
export async function setMembership(
  tx: Tx,
  author: Author,
  userId: string,
  role: Role,
  invitationId?: string,
): Promise<string> {
  const { organizationId } = author;
  await lockAccess(tx, author);
  await tx.em.nativeDelete(JoinRequest, { organizationId, userId });
  const earlier = await tx.em.findOne(Membership, { organizationId, userId });
  const membershipId = earlier?.id ?? newId();
  if (earlier?.enabled && earlier.role === role) return membershipId;
  if (earlier?.serviceAccount && role === "admin")
    throw new TaskbayError("invalid_request", "A service account cannot be an administrator.");

  if (earlier?.enabled) await beforeLosingRole(tx, author, earlier);
  if (earlier) await tx.em.nativeUpdate(Membership, membershipId, { role, enabled: true });
  else await tx.em.insert(Membership, { id: membershipId, organizationId, userId, role });
  await recordAuditEvent(tx, author, {
    membershipId,
    role,
    invitationId,
    ...(earlier?.enabled
      ? { action: "member.role_changed", before: earlier.role }
      : { action: "member.added" }),
  });
  return membershipId;
}

/** Those who could get in today. One from another provider, or the local one under sign-in, does not count. */
export async function administratorsOf(
  db: Db,
  organizationId: string,
): Promise<{ id: string; issuer: string }[]> {
  return db.query(sql`
    select m.id, i.issuer from memberships m
    join users u on u.id = m.user_id and u.enabled join external_identities i on i.user_id = u.id
    where m.organization_id = ${organizationId} and m.enabled and m.role = 'admin' and ${userExists("u.id")}
      and i.issuer in (${await currentIssuer(db)}, ${LOCAL_IDENTITY.issuer})`);
}

/**
 * Call it under `lockAccess`, before a member loses their role. Their invitations end with it, or an
 * administrator could keep one to come back by.
 */
export async function beforeLosingRole(tx: Tx, author: Author, leaving: Membership): Promise<void> {
  await keepAnAdministrator(tx, leaving);
  const closed = await tx.query(sql<{ id: string }>`
    update invitations set closed_at = now()
    where invited_by_membership_id = ${leaving.id} and closed_at is null and expires_at > now() returning id`);
  for (const { id } of closed)
    await recordAuditEvent(tx, author, { action: "invitation.revoked", invitationId: id });
}

/** The local administrator and those who sign in are never served together, so neither stands in for the other. */
async function keepAnAdministrator(tx: Tx, leaving: Membership): Promise<void> {
  const administrators = await administratorsOf(tx, leaving.organizationId);
  const issuer = administrators.find(({ id }) => id === leaving.id)?.issuer;
  if (administrators.filter((one) => one.issuer === issuer).length !== 1) return;
  throw new TaskbayError(
    "last_administrator",
    issuer === LOCAL_IDENTITY.issuer
      ? "Without sign-in, nobody but the local administrator can open the console."
      : "This is the last administrator. Make someone else one first.",
  );
}

export const MEMBER_ACCESS_ENDED = "member.shut_out";

/** Tells the features above that a member was removed or disabled. */
export function announceAccessEnded(tx: Tx, { organizationId }: Author, membershipId: string): Promise<void> {
  return enqueueUngrouped(tx, {
    organizationId,
    topic: MEMBER_ACCESS_ENDED,
    aggregateType: "membership",
    subjectId: membershipId,
  });
}
