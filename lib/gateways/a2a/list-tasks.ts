import { type ListTasksRequest, type ListTasksResponse, type Task, taskStateToJSON } from "@a2a-js/sdk";
import { z } from "zod";
import type { Caller } from "@/lib/access";
import { TASK_STATES } from "@/lib/model/states";
import { snapshot, sql } from "@/lib/platform/db";
import { parseInput, shortText } from "@/lib/platform/input";
import { LIMITS } from "@/lib/platform/limits";
import { readCursor, toCursor } from "@/lib/platform/paging";
import { ownTasks, SHOWN_STATE } from "./own-tasks";
import { encodeTask, readContent } from "./read-task";

const querySchema = z.object({
  contextId: shortText(255),
  status: z.enum(TASK_STATES, "must be a task's state"),
  pageSize: z.int().min(1).max(100).default(50),
  historyLength: z.int().min(0).default(0),
  statusTimestampAfter: z.iso.datetime({ offset: true, error: "must be an ISO 8601 time" }).optional(),
  includeArtifacts: z.boolean().default(false),
});

/** The most recently updated first, as A2A asks. Large tasks end a page early. */
export async function listTasks(actor: Caller, request: ListTasksRequest): Promise<ListTasksResponse> {
  const query = parseInput(querySchema, { ...request, status: taskStateToJSON(request.status) });
  const { contextId, status, pageSize, statusTimestampAfter: since } = query;
  const after = readCursor(z.tuple([z.iso.datetime(), z.uuid()]), request.pageToken);
  const matching = sql`${ownTasks(actor)}
    ${contextId ? sql`and g.context_id = ${contextId}` : sql``}
    ${status === "TASK_STATE_UNSPECIFIED" ? sql`` : sql`and ${SHOWN_STATE} = ${status}`}
    ${since ? sql`and t.updated_at >= ${new Date(since)}` : sql``}`;
  const { rows, totalSize } = await snapshot(async (db) => ({
    ...(await db.queryOne(sql<{ totalSize: number }>`select count(*) as total_size ${matching}`)),
    rows: await db.query(sql<{ id: string; updatedAt: Date }>`
      select t.id, t.updated_at ${matching}
      ${after ? sql`and (t.updated_at, t.id) < (${new Date(after[0])}, ${after[1]})` : sql``}
      order by t.updated_at desc, t.id desc limit ${pageSize + 1}`),
  }));

  const tasks: Task[] = [];
  let bytes = 0;
  for (const { id } of rows.slice(0, pageSize)) {
    const content = await readContent(actor, id, query);
    tasks.push(await encodeTask(actor, content, query));
    if ((bytes += content.bytes) > LIMITS.pageBytes) break;
  }
  const last = rows.length > tasks.length && rows[tasks.length - 1];
  return { tasks, pageSize, totalSize, nextPageToken: last ? toCursor([last.updatedAt, last.id]) : "" };
}
