import { type Actor, type MemberActor, type Role, ROLES, type Scope } from "@/lib/platform/actor";
import type { PERMISSIONS } from "./entities";

export type Permission = (typeof PERMISSIONS)[number];

export function hasScope(actor: Actor, scope: Scope): boolean {
  return actor.type === "system" || !actor.token || actor.token.scopes.includes(scope);
}

export function isAdministrator(actor: Actor): boolean {
  return actor.type === "system" || (actor.role === "admin" && hasScope(actor, "admin"));
}

/**
 * Whether a grant can give this. It can always give reading, because acting on a thing starts with finding it;
 * a request that only reads asks for the scope `read` at the edge.
 */
export function isWithinRole(actor: MemberActor, permission: Permission): boolean {
  const scope = permission === "review" ? "decide" : permission;
  return scope === "read" || (scopesOf(actor.role).includes(scope) && hasScope(actor, scope));
}

/** The scopes that mean something for a role. */
function scopesOf(role: Role): Scope[] {
  if (role === "viewer") return ["read"];
  return role === "operator" ? ["read", "operate", "decide"] : ["read", "operate", "decide", "admin"];
}

/** A service account runs unattended, so its tokens never decide or administer. */
export const PERSONAL_SCOPES: Scope[] = ["decide", "admin"];

/** The scopes, `call` aside, that are of use in a token of this member. */
export function usableScopes({ role, serviceAccount }: { role: Role; serviceAccount?: boolean }): Scope[] {
  return scopesOf(role).filter((scope) => !serviceAccount || !PERSONAL_SCOPES.includes(scope));
}

export function outranks(one: Role, other: Role): boolean {
  return ROLES.indexOf(one) < ROLES.indexOf(other);
}

export function daysAfter(time: Date, days: number): Date {
  return new Date(time.getTime() + days * 86_400_000);
}
