import { recordAuditEvent } from "@/lib/audit";
import type { Message } from "@/lib/model/messages";
import type { Part } from "@/lib/model/parts";
import type { Actor } from "@/lib/platform/actor";
import { type Db, db, lockKey, transaction, type Tx } from "@/lib/platform/db";
import { hasCode, TaskbayError } from "@/lib/platform/errors";
import { requireSameRequest } from "@/lib/platform/idempotency";
import { digestOf, newId } from "@/lib/platform/ids";
import { storableJson } from "@/lib/platform/json";
import { getObject, putObject } from "@/lib/platform/objects";
import { lockTask, type TaskRow } from "../find-task";
import type { TaskRef, WireEntry } from "../ledger/entry";
import { toEntry } from "../ledger/to-entry";
import type { CommandView } from "../schemas";
import { toCommandView } from "../views";
import { TaskCommand } from "./entities";
import { queueCommand } from "./queue-command";

/** What a command will do, once its use case has allowed it. */
export type Intent = { task: TaskRef & Pick<TaskRow, "agentId" | "skillId" | "tenant"> } & (
  | {
      action: "send";
      parts: Part[];
      opensTask: boolean;
      pauseId: string | null;
      skillBound: boolean;
      contextId?: string | null;
      referenceTaskIds?: string[];
    }
  | { action: "cancelTask" }
);

/** What a gateway adds to a message that it passes on for a client. */
export interface Relayed {
  /** The client's own request. A retry repeats that, although the gateway may translate it differently by then. */
  content: unknown;
  /** The agent's IDs of the tasks that the message refers to. */
  referenceTaskIds?: string[];
  /** Runs in the transaction that creates a new task. */
  onStart?(tx: Tx, taskId: string): Promise<void>;
}

export interface CommandRequest {
  idempotencyKey?: string;
  /** All that the caller asked for. A retry asks for the same. */
  content: unknown;
  relayed?: Relayed;
  /** The task to lock; left out when the command creates it. */
  taskId?: string;
  /** Permits and decides, without writing. */
  decide(db: Db): Promise<Intent>;
  /** Further writes for the same transaction, ahead of the command's own. */
  write?(tx: Tx, intent: Intent): Promise<void>;
}

/**
 * Makes a command durable, once per idempotency key. `decide` runs twice: first so that a refused request
 * leaves no object behind, and again under the task's lock, where it counts.
 */
export async function accept(actor: Actor, request: CommandRequest): Promise<CommandView> {
  const id = newId();
  const identity = {
    organizationId: actor.organizationId,
    idempotencyKey: request.idempotencyKey ?? id,
    membershipId: actor.type === "user" ? actor.membershipId : null,
    payloadDigest: digestOf(request.relayed?.content ?? request.content),
  };
  const decided = await request.decide(db()).catch(async (refusal: unknown) => {
    // A retry gets its first result even though the task has moved on, perhaps because of it,
    // but not once its author has lost access.
    if (!hasCode(refusal, "not_found", "forbidden") && (await earlierCommand(db(), identity))) return null;
    throw refusal;
  });
  const messageId = newId();
  const isNew = decided && !(await earlierCommand(db(), identity));
  const message = isNew && decided.action === "send" ? await storeMessage(decided, messageId) : null;

  return transaction(async (tx) => {
    await lockKey(tx, "command", identity.organizationId, identity.idempotencyKey);
    const earlier = await earlierCommand(tx, identity);
    if (earlier) return toCommandView(earlier);

    if (request.taskId) await lockTask(tx, actor, request.taskId);
    const intent = await request.decide(tx);
    await request.write?.(tx, intent);
    const { task, action } = intent;
    const sending = intent.action === "send" && {
      opensTask: intent.opensTask,
      isRelayed: !!request.relayed,
      pauseId: intent.pauseId,
      skillBound: intent.skillBound,
      payloadObjectKey: message?.objectKey,
    };
    await queueCommand(tx, task, { id, ...identity, action, messageId, ...sending }, message?.entry);
    await recordAuditEvent(tx, actor, {
      action: !sending ? "task.cancel_requested" : request.taskId ? "task.message_sent" : "task.started",
      agentId: task.agentId,
      taskId: task.id,
      commandId: id,
      payloadDigest: identity.payloadDigest,
    });
    return toCommandView(await tx.em.findOneOrFail(TaskCommand, id));
  });
}

async function earlierCommand(
  db: Db,
  identity: Pick<TaskCommand, "organizationId" | "idempotencyKey" | "membershipId" | "payloadDigest">,
): Promise<TaskCommand | null> {
  const { organizationId, idempotencyKey } = identity;
  const earlier = await db.em.findOne(TaskCommand, { organizationId, idempotencyKey });
  if (earlier) requireSameRequest(earlier, identity);
  return earlier;
}

/** The agent gets the parts exactly as given; the ledger gets them with their files as references. */
async function storeMessage(
  { task, parts, contextId, referenceTaskIds }: Intent & { action: "send" },
  messageId: string,
): Promise<{ objectKey: string; entry: WireEntry }> {
  const original = {
    message: { messageId, role: "ROLE_USER", contextId: contextId ?? undefined, parts, referenceTaskIds },
  };
  const text = JSON.stringify(original);
  const objectKey = await putObject(task.organizationId, Buffer.from(text));
  // The request was within the depth limit, which our own wrapping must not push it past.
  const event = storableJson(original, Infinity);
  const { payload } = await toEntry(task, {
    text,
    wire: { event },
    altered: event === original ? null : "characters",
  });
  return { objectKey, entry: { kind: "message.recorded", payload } };
}

type StoredMessage = Pick<Message, "parts" | "referenceTaskIds">;

export async function storedMessageOf({
  organizationId,
  payloadObjectKey,
}: TaskCommand): Promise<StoredMessage> {
  if (!payloadObjectKey)
    throw new TaskbayError("task_redacted", "This task has been redacted, so its messages are gone.");
  const { message }: { message: StoredMessage } = JSON.parse(
    (await getObject(organizationId, payloadObjectKey)).toString(),
  );
  return { parts: message.parts, referenceTaskIds: message.referenceTaskIds };
}
