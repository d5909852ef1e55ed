import { createHash, randomUUID } from "node:crypto";
import { MEMBER_SCOPES } from "../../lib/platform/actor";

const AGENTS_EACH = 3;

/**
 * Adds members, of whom each tenth is an administrator and the others operate some of the agents. Each has the
 * `headers` of an API token, which costs the server what a sign-in's cookie does, and an `api` that presents it.
 */
export async function addPeople({ store, taskbay, agentIds }, count) {
  const people = Array.from({ length: count }, (_, at) => {
    const token = randomUUID();
    const headers = { authorization: `Bearer ${token}` };
    return {
      id: randomUUID(),
      name: `Person ${at + 1}`,
      role: at % 10 === 9 ? "admin" : "operator",
      agents: [...agentIds, ...agentIds]
        .slice(at % agentIds.length)
        .slice(0, Math.min(AGENTS_EACH, agentIds.length)),
      hash: createHash("sha256").update(token).digest("hex"),
      headers,
      api: (method, path, body) => taskbay.api(method, path, body, headers),
    };
  });
  await store.pool.query(
    `with person as (
      select p.*, o.id as org from organizations o,
        json_to_recordset($1) p (id uuid, name text, role text, agents uuid[], hash text)
    ), named as (
      insert into users (id, display_name) select id, name from person
    ), known as (
      insert into external_identities (id, user_id, issuer, subject) select id, id, 'bench', id from person
    ), admitted as (
      insert into memberships (id, organization_id, user_id, role) select id, org, id, role from person
    ), granted as (
      insert into access_grants (id, organization_id, subject_type, subject_id, agent_id, permission)
      select gen_random_uuid(), org, 'membership', id, unnest(agents), 'operate' from person where role = 'operator'
    )
    insert into api_tokens (id, organization_id, membership_id, name, token_hash, scopes_json, expires_at)
    select id, org, id, 'Tab', hash, $2, now() + interval '1 day' from person`,
    [JSON.stringify(people), JSON.stringify(MEMBER_SCOPES)],
  );
  return people;
}
