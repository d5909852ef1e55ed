import { recordAuditEvent } from "@/lib/audit";
import { type MemberActor, type SystemActor, systemActor } from "@/lib/platform/actor";
import { collectSoon } from "@/lib/platform/collection";
import { db, lockKey, only, sql, transaction, type Tx } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { Organization } from "./entities";
import { LOCAL_IDENTITY, LOCAL_SLUG } from "./local";
import { setMembership } from "./membership";
import type { NewOrganization, OrganizationView } from "./schemas";
import { findOrCreateUser } from "./users";

/** Creates the organization `local` unless it exists. */
export function bootstrap(): Promise<void> {
  return transaction(async (tx) => {
    if (await isFree(tx, LOCAL_SLUG)) await insertOrganization(tx, { slug: LOCAL_SLUG, name: "Local" });
  });
}

/** For the command line only: no member of one organization has a say over others. */
export function createOrganization(input: NewOrganization): Promise<OrganizationView> {
  return transaction(async (tx) => {
    if (await isFree(tx, input.slug)) return insertOrganization(tx, input);
    throw new TaskbayError("name_taken", `There is an organization with the slug "${input.slug}" already.`);
  });
}

async function isFree(tx: Tx, slug: string): Promise<boolean> {
  await lockKey(tx, "organization", slug);
  return (await tx.em.count(Organization, { slug })) === 0;
}

/** The local administrator belongs to every organization, so that each can be opened without sign-in. */
async function insertOrganization(tx: Tx, { slug, name = slug }: NewOrganization): Promise<OrganizationView> {
  const organization = { id: newId(), slug, name };
  const system = systemActor(organization.id);
  await tx.em.insert(Organization, { ...organization });
  await recordAuditEvent(tx, system, { action: "organization.created", slug });
  await setMembership(tx, system, await findOrCreateUser(tx, LOCAL_IDENTITY, "Local administrator"), "admin");
  await collectSoon(tx, organization.id);
  return organization;
}

/** The actor of a command typed on the server, whose author already has the database. */
export async function commandLineActorOf(slug: string): Promise<SystemActor> {
  const organization = await db().em.findOne(Organization, { slug: slug.trim().toLowerCase() });
  if (!organization) throw new TaskbayError("not_found", `There is no organization with the slug "${slug}".`);
  return systemActor(organization.id);
}

/** For a command typed on the server that reads what is shown to members alone. It is never an author. */
export async function localAdministratorOf({ organizationId }: SystemActor): Promise<MemberActor> {
  const found = await db().query(sql<Pick<MemberActor, "membershipId" | "userId" | "name">>`
    select m.id as membership_id, u.id as user_id, u.display_name as name
    from external_identities i join users u on u.id = i.user_id join memberships m on m.user_id = u.id
    where i.issuer = ${LOCAL_IDENTITY.issuer} and m.organization_id = ${organizationId}`);
  return { type: "user", organizationId, ...only(found), role: "admin", token: null };
}

export function organizationsOf({
  userId,
  token,
  organizationId,
}: Pick<MemberActor, "userId" | "token" | "organizationId">): Promise<OrganizationView[]> {
  return db().query(sql`
    select o.id, o.slug, o.name from organizations o join memberships m on m.organization_id = o.id
    where m.user_id = ${userId} and m.enabled and ${token ? sql`o.id = ${organizationId}` : sql`true`}
    order by lower(o.name), o.id`);
}
