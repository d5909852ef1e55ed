import { allowed, requireAdministrator } from "@/lib/access";
import { recordAuditEvent } from "@/lib/audit";
import type { Actor } from "@/lib/platform/actor";
import { db, sql, transaction } from "@/lib/platform/db";
import { hasCode, TaskbayError } from "@/lib/platform/errors";
import { log } from "@/lib/platform/log";
import { getObject } from "@/lib/platform/objects";
import { lockTask, readableTask, type TaskRow } from "../find-task";
import { type Entry, isWire } from "../ledger/entry";
import { EMPTY_PROJECTION } from "./projection";
import { replaceProjection, replayLedger } from "./replay";
import { ProjectionUpdate } from "./update";

const PAGE = 500;
const MAX_ROUNDS = 20;

/**
 * Replays a task's ledger and swaps the result in. The replay holds no lock, so the task can move on
 * meanwhile; then the swap is called off, and the next round replays only what is new.
 */
export async function rebuildTask(actor: Actor, taskId: string): Promise<void> {
  const revision = new ProjectionUpdate(EMPTY_PROJECTION);
  const progress = { sequence: 0, events: 0 };
  const began = performance.now();
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const task = await readableTask(db(), actor, taskId);
    requireAdministrator(actor);
    if (task.redactedAt)
      throw new TaskbayError(
        "task_redacted",
        "It has been redacted, so there is nothing to rebuild it from.",
      );
    await replayLedger(db(), task, revision, progress, (entry) => checkArchive(task, entry));
    if (progress.events === 0 && (await readableTask(db(), actor, taskId)).redactedAt) continue;
    if (progress.events === 0)
      throw new TaskbayError("ledger_empty", "Its ledger is empty, so rebuilding would erase it.");
    const { events } = progress;
    if (await swap(actor, task, revision, events))
      return log.debug({ taskId, events, ms: Math.round(performance.now() - began) }, "task rebuilt");
  }
  throw new TaskbayError("task_busy", "It kept changing during the rebuild. Try again when it is quieter.");
}

async function checkArchive({ organizationId }: TaskRow, entry: Entry): Promise<void> {
  for (const key of (isWire(entry) && entry.payload.archiveKeys) || []) {
    await getObject(organizationId, key).catch((cause: unknown) => {
      if (!hasCode(cause, "object_damaged")) throw cause;
      throw new TaskbayError(
        "archive_damaged",
        `The original of one of its events is gone. ${cause.message}`,
        { cause },
      );
    });
  }
}

function swap(actor: Actor, seen: TaskRow, revision: ProjectionUpdate, eventCount: number): Promise<boolean> {
  return transaction(async (tx) => {
    const task = await lockTask(tx, actor, seen.id);
    if (task.version !== seen.version) return false;
    await replaceProjection(tx, task, revision, eventCount);
    await recordAuditEvent(tx, actor, { action: "task.rebuilt", agentId: task.agentId, taskId: task.id });
    return true;
  });
}

/** Rebuilds every task that has a ledger. One that refuses keeps its projection and stops no other. */
export async function* rebuildAll(
  actor: Actor,
): AsyncGenerator<{ taskId: string; refusal: TaskbayError | null }> {
  for (let after = "00000000-0000-0000-0000-000000000000", full = true; full;) {
    const tasks = await db().query(sql<{ id: string }>`
      select id from tasks t where ${allowed(actor, "read", { task: "t" })} and redacted_at is null and id > ${after}
      order by id limit ${PAGE}`);
    for (const { id } of tasks) {
      yield { taskId: id, refusal: await rebuildTask(actor, id).then(() => null, asRefusal) };
      after = id;
    }
    full = tasks.length === PAGE;
  }
}

function asRefusal(error: unknown): TaskbayError {
  if (hasCode(error, "ledger_empty", "archive_damaged", "task_busy", "task_redacted")) return error;
  throw error;
}
