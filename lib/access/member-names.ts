import { type Sql, sql } from "@/lib/platform/db";

/** SQL that names members. Each function takes a column of the query that calls it. */

/**
 * `Alex Kim (ID 3fa2c1)`, if another member has the same name, and otherwise null. `withAddress` gives the e-mail
 * address instead, where that tells them apart. Only administrators and the member may see it. A service account is
 * always `Deploy bot (service account)`.
 */
export function distinctName(membershipColumn: string, { withAddress = false } = {}): Sql<string | null> {
  // The database works out the list of repeated names once for a query, so most rows never look for others.
  return sql`(
    select case when named.service_account then own.display_name || ' (service account)'
    when own.display_name in (select display_name from users group by 1 having count(*) > 1) then (
      select own.display_name || ' (' || case when ${sql.lit(!withAddress)} or own.email is null or bool_or(other.email = own.email)
        then 'ID ' || right(named.id::text, 6) else own.email end || ')'
      from users other join memberships theirs on theirs.user_id = other.id and theirs.enabled and not theirs.service_account
      where other.display_name = own.display_name and other.id <> own.id and theirs.organization_id = named.organization_id
      having count(*) > 0) end
    from memberships named join users own on own.id = named.user_id where named.id = ${sql.ref(membershipColumn)})`;
}

/** The NamedMember with this ID, or null. */
export function namedMember(membershipColumn: string): Sql {
  return sql`(
    select json_strip_nulls(json_build_object(
      'membershipId', who.id, 'name', u.display_name, 'distinctName', ${distinctName("who.id")}))
    from memberships who join users u on u.id = who.user_id where who.id = ${sql.ref(membershipColumn)})`;
}

/** The same for each ID of a JSON array. */
export function namedMembers(column: string): Sql {
  return sql`(
    select coalesce(json_agg(${namedMember("listed.id")}), '[]')
    from (select jsonb_array_elements_text(${sql.ref(column)})::uuid as id) listed)`;
}
