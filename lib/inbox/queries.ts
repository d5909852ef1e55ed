import { z } from "zod";
import { namedMember } from "@/lib/access";
import type { MemberActor } from "@/lib/platform/actor";
import { type Db, db, only, snapshot, type Sql, sql } from "@/lib/platform/db";
import { iso } from "@/lib/platform/db/pages";
import { notFound } from "@/lib/platform/errors";
import { isId } from "@/lib/platform/ids";
import { excerpt } from "@/lib/platform/json";
import { LIMITS } from "@/lib/platform/limits";
import { type Page, readCursor, toPage } from "@/lib/platform/paging";
import { catchUpIndex } from "@/lib/tasks";
import { DEADLINE, fromInbox, SNOOZED_UNTIL } from "./items.sql";
import {
  type Counts,
  type InboxItem,
  type InboxQuery,
  type Narrowing,
  type View,
  type ViewFilter,
  VIEWS,
} from "./schemas";

const HEADLINE_LENGTH = 160;

const NEVER = sql`'9999-01-01Z'::timestamptz`;

/** Two times and then the task's ID order a view. What waits goes by urgency, and the rest newest first. */
function orderOf(view: View): { keys: [Sql, Sql]; newestFirst: boolean } {
  if (view === "done") return { keys: [sql`t.terminal_at`, NEVER], newestFirst: true };
  if (view === "active" || view === "all") return { keys: [NEVER, NEVER], newestFirst: true };
  return {
    keys: [sql`coalesce(${DEADLINE}, ${NEVER})`, sql`coalesce(item.since, ${NEVER})`],
    newestFirst: false,
  };
}

const QUESTION = sql`
  select left(part->>'text', ${HEADLINE_LENGTH * 8}) from (
    select parts_json from message_projections
    where task_id = page.task_id and projection_version = page.projection_version and role = 'ROLE_AGENT'
    order by position desc limit 1) latest, json_array_elements(parts_json) part
  where page.kind in ('question', 'sign_in') and part->>'text' ~ '\\S' limit 1`;

type ItemRow = Omit<InboxItem, "approvalId" | "commandId"> & {
  approvalId: string | null;
  commandId: string | null;
  place: [string, string, string];
};

/** `rest` picks the page. What is only shown is looked up for its rows alone. */
function selectItems(from: Sql, [first, second]: [Sql, Sql], rest: Sql): Sql<ItemRow> {
  return sql`
    select task_id, approval_id, command_id, title, coalesce(request_title, (${QUESTION})) as headline, agent_id,
      (select display_name from agents where id = page.agent_id) as agent_name, state, condition, kind, reason, risk,
      ${namedMember("page.owner_id")} as owner, ${iso("since")} as waiting_since, ${iso("due_at")} as due_at,
      ${iso("deadline")} as deadline, ${iso("snoozed_until")} as snoozed_until, ${iso("updated_at")} as updated_at,
      json_build_array(${iso("first")}, ${iso("second")}, task_id) as place
    from (
      select t.id as task_id, t.title, t.agent_id, t.state, t.condition, t.updated_at, t.projection_version,
        r.id as approval_id, r.title as request_title, r.risk, item.kind, item.reason, item.since, item.command_id,
        a.assignee_membership_id as owner_id, a.due_at, ${DEADLINE} as deadline, ${SNOOZED_UNTIL} as snoozed_until,
        ${first} as first, ${second} as second
      ${from} ${rest}) page`;
}

function toItem({ approvalId, commandId, headline, place, ...item }: ItemRow): InboxItem {
  return {
    ...item,
    ...(approvalId && { approvalId }),
    ...(commandId && { commandId }),
    headline: headline && excerpt(headline, HEADLINE_LENGTH),
  };
}

const placeSchema = z
  .tuple([z.iso.datetime().max(32), z.iso.datetime().max(32), z.uuid()])
  .refine(([a, b]) => a > "1" && b > "1");

export async function listInbox(actor: MemberActor, query: InboxQuery): Promise<Page<InboxItem>> {
  const { view, limit, cursor, ...narrowing } = query;
  const last = readCursor(placeSchema, cursor);
  if (narrowing.q) await catchUpIndex(actor);
  const { keys, newestFirst } = orderOf(view);
  const direction = sql.raw(newestFirst ? "desc" : "asc");
  const order = sql`order by first ${direction}, second ${direction}, task_id ${direction}`;
  const beyond = last
    ? sql`and (${sql.join(keys)}, t.id) ${sql.raw(newestFirst ? "<" : ">")} (${last[0]}, ${last[1]}, ${last[2]})`
    : sql``;
  const page = selectItems(
    fromInbox(actor, view, narrowing),
    keys,
    sql`${beyond} ${order} limit ${limit + 1}`,
  );
  const { items, next } = toPage(
    await snapshot((db) => db.query(sql<ItemRow>`${page} ${order}`)),
    limit,
    ({ place }) => place,
  );
  return { items: items.map(toItem), next };
}

export async function getItem(actor: MemberActor, taskId: string, from: Db = db()): Promise<InboxItem> {
  const which = isId(taskId) ? sql`and t.id = ${taskId}` : sql`and false`;
  const [row] = await from.query(selectItems(fromInbox(actor, "all"), [NEVER, NEVER], which));
  if (!row) throw notFound("task");
  return toItem(row);
}

async function count(db: Db, actor: MemberActor, { view, ...narrowing }: ViewFilter): Promise<number> {
  const counted = sql<{ count: number }>`
    select count(*) from (select ${fromInbox(actor, view, narrowing, { counting: true })} limit ${LIMITS.counted}) found`;
  return only(await db.query(counted)).count;
}

export function countItems(actor: MemberActor, filter: ViewFilter): Promise<number> {
  return snapshot((db) => count(db, actor, filter));
}

export async function countViews(actor: MemberActor, narrowing: Narrowing): Promise<Counts> {
  if (narrowing.q) await catchUpIndex(actor);
  return snapshot(async (db) => {
    const counts: Counts = { "needs-you": 0, mine: 0, overdue: 0, active: 0, done: 0, all: 0, snoozed: 0 };
    for (const view of VIEWS) counts[view] = await count(db, actor, { ...narrowing, view });
    return counts;
  });
}
