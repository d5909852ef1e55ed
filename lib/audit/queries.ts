import { z } from "zod";
import { db, snapshot, type Sql, sql } from "@/lib/platform/db";
import { type Page, readCursor, toPage } from "@/lib/platform/paging";
import { resolveFilter } from "./filter";
import { findPage, type Visibility } from "./find-page";
import { EVENT_COLUMNS, type EventRow } from "./read-chain";
import type { AuditEventQuery, AuditEventView } from "./schemas";
import { actorName, summaryOf } from "./wording";

/** Newest first. A cursor is an event's ID: a position would tell how many events lie hidden between two pages. */
export async function listVisibleEvents(
  visibility: Visibility,
  { limit, cursor, ...typed }: AuditEventQuery,
): Promise<Page<AuditEventView>> {
  const filter = resolveFilter(typed, new Date());
  const last = readCursor(z.uuid(), cursor);
  const rows = await snapshot(async (db) => {
    const positions = await findPage(db, visibility, filter, last, limit + 1);
    return db.query(sql<EventRow & { taskTitle: string | null }>`
      select ${EVENT_COLUMNS}, (select title from tasks where id = f.task_id) as task_title from security_audit_events f
      where f.organization_id = ${visibility.organizationId} and f.sequence = any(${positions}::bigint[])
      order by f.sequence desc`);
  });
  const views = rows.map((row) => toEventView(row, visibility.only === null));
  return toPage(views, limit, ({ id }) => id);
}

function toEventView(row: EventRow & { taskTitle: string | null }, readsEverything: boolean): AuditEventView {
  const { id, action, targetId, agentId, taskId, taskTitle, names } = row;
  return {
    id,
    createdAt: row.createdAt.toISOString(),
    action,
    summary: summaryOf(row),
    actor: {
      type: row.actorType,
      name: actorName(row),
      userId: row.actorUserId,
      tokenId: row.actorTokenId,
      tokenName: readsEverything ? (names.token ?? null) : null,
    },
    targetId,
    agentId,
    agentName: names.agent ?? null,
    taskId,
    taskTitle,
    details: { ...row.details },
    position: readsEverything ? row.position : null,
    hash: readsEverything ? row.hash : null,
  };
}

export interface AuditActor {
  userId: string;
  name: string;
}

/** Everyone who has acted, under the name that they last did so. It hops through the index, person by person. */
export function everyActor(organizationId: string): Promise<AuditActor[]> {
  const latest = (among: Sql): Sql => sql`
    select actor_user_id as user_id, coalesce(names_json->>'actor', '') as name from security_audit_events
    where organization_id = ${organizationId} and actor_user_id ${among}
    order by actor_user_id desc, sequence desc limit 1`;
  return db().query(sql`
    with recursive people as (
      (${latest(sql`is not null`)})
      union all select next.* from people, lateral (${latest(sql`< people.user_id`)}) next)
    table people`);
}
