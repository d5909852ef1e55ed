import type { Caller } from "@/lib/access";
import type { ObsoleteRows } from "@/lib/platform/collection";
import { db, prepared, type Row, sql } from "@/lib/platform/db";
import { isId, newId } from "@/lib/platform/ids";
import { storableJson } from "@/lib/platform/json";
import { LIMITS } from "@/lib/platform/limits";
import { McpSession } from "./entities";
import { invalidParams, sessionEnded } from "./errors";

export type Session = Row<McpSession>;

const NEW_EXPIRY = sql`now() + interval '30 days'`;

export const EXPIRED_MCP_SESSIONS: ObsoleteRows = { table: "mcp_sessions", which: sql`expires_at < now()` };

/** With no `id`, the token's shared session. Using a session keeps it alive, at the cost of one write a day. */
async function findSession({ token }: Caller, id: string | null): Promise<Session | undefined> {
  const which = id ? sql`id = ${id} and client_json is not null` : sql`client_json is null`;
  const [session] = await db().query(
    prepared(sql<Session & { isAging: boolean }>`
    select *, expires_at < ${NEW_EXPIRY} - interval '1 day' as is_aging from mcp_sessions
    where token_id = ${token.id} and ${which}`),
  );
  if (session?.isAging)
    await db().query(sql`update mcp_sessions set expires_at = ${NEW_EXPIRY} where id = ${session.id}`);
  return session;
}

export const sharedSession = (caller: Caller): Promise<Session | undefined> => findSession(caller, null);

export async function ownSession(caller: Caller, id: string): Promise<Session> {
  const session = isId(id) && (await findSession(caller, id));
  if (!session) throw sessionEnded();
  return session;
}

/** Of two shared sessions that are added at once, both callers get the first. */
export async function addSession(
  { organizationId, token }: Caller,
  { clientJson, serverJson }: Pick<Session, "clientJson" | "serverJson">,
): Promise<Session> {
  const json = (value: object | null): string | null => value && JSON.stringify(storableJson(value));
  await db().query(sql`
    delete from mcp_sessions where id in (
      select id from mcp_sessions where token_id = ${token.id} order by expires_at desc offset ${LIMITS.mcpSessions - 1})`);
  return db().queryOne(sql<Session>`
    insert into mcp_sessions (id, organization_id, token_id, client_json, server_json, expires_at)
    values (${newId()}, ${organizationId}, ${token.id}, ${json(clientJson)}::text::jsonb, ${json(serverJson)}::text::jsonb, ${NEW_EXPIRY})
    on conflict (token_id) where client_json is null do update set expires_at = excluded.expires_at
    returning *`);
}

export async function removeSession({ id }: Session): Promise<void> {
  await db().em.nativeDelete(McpSession, id);
}

export async function setLogLevel({ id }: Session, logLevel: string): Promise<void> {
  await db().em.nativeUpdate(McpSession, id, { logLevel });
}

export async function setSubscribed(session: Session, uri: string, subscribed: boolean): Promise<void> {
  if (subscribed && session.subscribedUrisJson.length >= LIMITS.mcpSubscriptions)
    throw invalidParams(`A session can subscribe to ${LIMITS.mcpSubscriptions} resources.`);
  await db().query(sql`
    update mcp_sessions
    set subscribed_uris_json = (subscribed_uris_json - ${uri}::text) || ${JSON.stringify(subscribed ? [uri] : [])}::text::jsonb
    where id = ${session.id}`);
}
