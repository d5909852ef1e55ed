import { z } from "zod";
import type { Part, Warning } from "@/lib/a2a/model";
import { allowed } from "@/lib/access";
import type { Actor } from "@/lib/platform/actor";
import { type Db, db, only, prepared, snapshot, sql } from "@/lib/platform/db";
import { notFound } from "@/lib/platform/errors";
import { isId } from "@/lib/platform/ids";
import { MiB } from "@/lib/platform/limits";
import { type Page, readCursor, toPage } from "@/lib/platform/paging";
import { holdReason } from "./commands/hold";
import { formOf } from "./commands/rules";
import {
  ArtifactAccess,
  ArtifactProjection,
  MessageProjection,
  TaskCommand,
  TaskSubscription,
} from "./entities";
import { readableTask, type TaskRow } from "./find-task";
import { selectHeaders } from "./list-tasks";
import { pageOf } from "./pages";
import { appendParts } from "./projection/revision";
import type { CommandView, EventQuery, EventView, PageChoice, TaskView } from "./schemas";
import { toCommandView, toTaskHeader } from "./views";

const REUSED_ID: Warning = {
  code: "remote_id_unusable",
  message: "The agent gave this task an ID that another of its tasks has, or one too long to keep.",
};

const inOrder = { orderBy: { position: "asc" } } as const;

export function getTask(actor: Actor, id: string, choice?: PageChoice): Promise<TaskView> {
  return snapshot(async (db) => {
    const task = await readableTask(db, actor, id);
    const { projection, projectionVersion, id: taskId } = task;
    const part = choice === undefined ? null : await pageOf(db, task, choice);
    const onPage = part ? { position: part.positions } : {};
    const messages = await db.em.find(MessageProjection, { taskId, projectionVersion, ...onPage }, inOrder);
    const files = await db.em.find(ArtifactAccess, { taskId }, { orderBy: { digest: "asc" } });
    const commands = await db.em.find(TaskCommand, { taskId }, { orderBy: { sequence: "asc" } });
    const subscription = await db.em.findOne(TaskSubscription, { taskId });
    return {
      ...toTaskHeader(only(await db.query(prepared(selectHeaders(actor, sql`and t.id = ${taskId}`))))),
      operable: task.operable,
      people: await db.query(sql<TaskView["people"][number]>`
        select m.id as membership_id, u.display_name as name from memberships m join users u on u.id = m.user_id
        where m.id in (select membership_id from task_commands where task_id = ${taskId}) order by m.id`),
      pauseId: projection.pauseId,
      form: formOf(projection),
      holdReason: holdReason(projection),
      messages: messages.map(({ remoteMessageId, role, position, createdAt, partsJson }) => ({
        messageId: remoteMessageId,
        role,
        position,
        createdAt: createdAt.toISOString(),
        parts: partsJson,
      })),
      artifacts: await artifactsOf(db, task, onPage),
      page: part?.page ?? null,
      files: files.map(({ digest, size }) => ({ digest, size })),
      commands: commands.map(toCommandView),
      warnings: [
        ...projection.warnings,
        ...(projection.remoteTaskId && !task.remoteTaskId ? [REUSED_ID] : []),
      ],
      followProblem: (!task.terminalAt && subscription?.lastError) || null,
      eventCount: task.eventCount,
    };
  });
}

export async function artifactsOf(
  db: Db,
  { id: taskId, projectionVersion, terminalAt }: TaskRow,
  which: { position?: number[] } = {},
): Promise<TaskView["artifacts"]> {
  const artifacts = await db.em.find(ArtifactProjection, { taskId, projectionVersion, ...which }, inOrder);
  // Not as entities: an artifact that is still streaming can have a row for each of its chunks.
  const segments = await db.query(sql<{ remoteArtifactId: string; partsJson: Part[] }>`
    select remote_artifact_id, parts_json from artifact_segments
    where task_id = ${taskId} and projection_version = ${projectionVersion}
      and remote_artifact_id = any(${artifacts.map(({ remoteArtifactId }) => remoteArtifactId)}::text[])
    order by position`);
  const content = new Map<string, Part[]>();
  for (const { remoteArtifactId, partsJson } of segments)
    content.set(remoteArtifactId, appendParts(content.get(remoteArtifactId) ?? [], partsJson));
  return artifacts.map(({ remoteArtifactId, name, ended, position, createdAt }) => ({
    artifactId: remoteArtifactId,
    name: name ?? null,
    ended: ended || terminalAt !== null,
    position,
    createdAt: createdAt.toISOString(),
    parts: content.get(remoteArtifactId) ?? [],
  }));
}

/** How much payload one page of events may carry before it ends early. It always has at least one event. */
const EVENT_PAGE_BYTES = 4 * MiB;

export async function listEvents(
  actor: Actor,
  id: string,
  { limit, cursor, order }: EventQuery,
): Promise<Page<EventView>> {
  const task = await readableTask(db(), actor, id);
  const from = readCursor(z.int(), cursor);
  const beyond =
    from === undefined ? sql`true` : order === "asc" ? sql`sequence > ${from}` : sql`sequence < ${from}`;
  const rows = await db().query(sql<Omit<EventView, "receivedAt"> & { receivedAt: Date }>`
    select id, sequence, source, event_kind as kind, trace_id, received_at,
      case when sum(size) over (order by sequence ${sql.raw(order)}) - size < ${EVENT_PAGE_BYTES} then payload_json end as payload
    from (
      select *, octet_length(payload_json::text) as size from task_events
      where task_id = ${task.id} and ${beyond} order by sequence ${sql.raw(order)} limit ${limit + 1}) page
    order by sequence ${sql.raw(order)}`);
  const views = rows.map((row) => ({ ...row, receivedAt: row.receivedAt.toISOString() }));
  return toPage(
    views,
    Math.min(limit, rows.filter(({ payload }) => payload !== null).length),
    ({ sequence }) => sequence,
  );
}

export async function readableCommand(db: Db, actor: Actor, id: string): Promise<TaskCommand> {
  const visible = sql`select 1 from task_commands c join tasks t on t.id = c.task_id where c.id = ${id} and ${allowed(actor, "read", { task: "t" })}`;
  if (!isId(id) || (await db.query(visible)).length === 0) throw notFound("command");
  return db.em.findOneOrFail(TaskCommand, id);
}

export async function getCommand(actor: Actor, id: string): Promise<CommandView> {
  return toCommandView(await readableCommand(db(), actor, id));
}
