import { z } from "zod";
import { allowed, isCaller } from "@/lib/access";
import type { Actor } from "@/lib/platform/actor";
import { snapshot, type Sql, sql } from "@/lib/platform/db";
import { type Page, readCursor, toPage } from "@/lib/platform/paging";
import { type CallRow, readableCall, selectCalls, VERDICT } from "./find-call";
import type { CallContent } from "./read-ask";
import type { CallDetails, CallFilter, CallView } from "./schemas";
import { toCallView } from "./views";

/** Reading never hands out an approval. */

/** Newest first. It takes the newest of each agent that the actor may read, so a busy agent does not slow the others. */
export async function listCalls(actor: Actor, filter: CallFilter): Promise<Page<CallView>> {
  const { agentId, taskId, session, tool, verdict, decidedBy, limit, cursor } = filter;
  const before = readCursor(z.uuid(), cursor);
  const byPeople = decidedBy === "people" || (verdict && verdict !== "allowed" && verdict !== "rejected");
  const conditions = [
    sql`and c.agent_id = a.id`,
    before && sql`and c.id < ${before}`,
    taskId && sql`and c.task_id = ${taskId}`,
    session && sql`and c.session = ${session}`,
    tool && sql`and lower(c.tool) = lower(${tool})`,
    verdict && sql`and ${VERDICT} = ${verdict}`,
    byPeople && sql`and c.task_id is not null`,
    decidedBy === "rule" && sql`and c.task_id is null`,
    sql`order by c.id desc limit ${limit + 1}`,
  ];
  const agents: Sql = isCaller(actor)
    ? sql`a.id = ${actor.token.agentId}`
    : allowed(actor, "read", { agent: "a" });
  const calls = selectCalls(actor, sql.join(conditions.filter(Boolean), sql` `));
  const rows = await snapshot((db) =>
    db.query(sql<CallRow>`
      select found.* from agents a, lateral (${calls}) found
      where a.protocol <> 'a2a' and ${agents} and ${agentId ? sql`a.id = ${agentId}` : sql`true`}
      order by found.id desc limit ${limit + 1}`),
  );
  return toPage(rows.map(toCallView), limit, ({ id }) => id);
}

export function getCall(actor: Actor, id: string): Promise<CallDetails> {
  return snapshot(async (db) => {
    const call = await readableCall(db, actor, id);
    const stored = await db.queryOne(
      sql<Record<"content" | "output", string | null>>`select content, output from calls where id = ${id}`,
    );
    const content: Partial<CallContent> = JSON.parse(stored.content ?? "{}");
    const { args: proposedArgs = null, summary = null, context = null, location = null } = content;
    return {
      ...toCallView(call),
      proposedArgs,
      summary,
      context,
      location,
      output: JSON.parse(stored.output ?? "null"),
    };
  });
}
