import { allowed } from "@/lib/access";
import { surfaceMessagesIn, messagesSentIn, type SurfaceMessage } from "@/lib/model/a2ui/in-parts";
import { A2UI_LIMITS } from "@/lib/model/a2ui/limits";
import { type Replay, replaySurfaces, TOO_MANY_MESSAGES } from "@/lib/model/a2ui/replay";
import type { MessageRole } from "@/lib/model/messages";
import type { Part } from "@/lib/model/parts";
import type { Actor } from "@/lib/platform/actor";
import { type Db, snapshot, type Sql, sql } from "@/lib/platform/db";
import { readableTask } from "./find-task";

/** A task's A2UI surfaces. Nothing is stored for them: they are replayed from its messages and artifacts. */
export function getSurfaces(actor: Actor, taskId: string): Promise<Replay> {
  return snapshot((db) => surfacesOf(db, actor, taskId));
}

export async function surfacesOf(db: Db, actor: Actor, taskId: string): Promise<Replay> {
  const { id, agentId, tenant, remoteContextId } = await readableTask(db, actor, taskId);
  const own = await messagesOf(db, sql`select id, projection_version from tasks where id = ${id}`);
  if (!own) return TOO_MANY_MESSAGES;
  const alone = replaySurfaces(own);
  if (!alone.lacksStart || !remoteContextId) return alone;

  // An action on a finished task starts another, in which the agent goes on with the same surface.
  const earlier = await messagesOf(
    db,
    sql`
        select t.id, t.projection_version from tasks t
        where t.agent_id = ${agentId} and t.tenant = ${tenant} and t.remote_context_id = ${remoteContextId}
          and t.id < ${id} and ${allowed(actor, "read", { task: "t" })}
        order by t.id desc limit ${A2UI_LIMITS.earlierTasks}`,
  );
  return earlier ? replaySurfaces(own, earlier) : TOO_MANY_MESSAGES;
}

/**
 * The A2UI messages of these tasks, in the timeline's order; null past the limits. An artifact keeps the
 * place where it first appeared, because each snapshot writes its segments anew.
 */
async function messagesOf(db: Db, tasks: Sql): Promise<SurfaceMessage[] | null> {
  const rows = await db.query(sql<{ role: MessageRole | null; part: Part | null }>`
    with chosen as (${tasks}),
    sources as (
      select m.task_id, m.position, m.position as segment, m.role, m.parts_json
      from chosen c join message_projections m on (m.task_id, m.projection_version) = (c.id, c.projection_version)
      where m.has_data and m.parts_json::text ~ '[aA]2[uU][iI]'
      union all
      select a.task_id, a.position, s.position, null, s.parts_json
      from chosen c join artifact_segments s on (s.task_id, s.projection_version) = (c.id, c.projection_version)
        join artifact_projections a using (task_id, remote_artifact_id)
      where a.projection_version = c.projection_version and s.has_data and s.parts_json::text ~ '[aA]2[uU][iI]'),
    parts as (
      select task_id, position, segment, place, role, part
      from sources, json_array_elements(parts_json) with ordinality as listed (part, place)
      where concat(part ->> 'mediaType', part -> 'metadata' ->> 'mediaType', part -> 'metadata' ->> 'mimeType')
        ilike '%a2ui%'
      limit ${A2UI_LIMITS.taskMessages + 1})
    select role, case when sum(octet_length(part::text)) over () <= ${A2UI_LIMITS.taskBytes} then part end as part
    from parts order by task_id, position, segment, place`);
  if (rows.length > A2UI_LIMITS.taskMessages || rows[0]?.part === null) return null;
  return rows.flatMap(({ role, part }) => {
    if (!part) return [];
    if (role === "ROLE_USER") return messagesSentIn(part);
    return surfaceMessagesIn(part).map((one) => ({ ...one, inArtifact: role === null }));
  });
}
