import { asksForApproval } from "@/lib/model/asks";
import type { Message } from "@/lib/model/messages";
import type { Part } from "@/lib/model/parts";
import { type Db, sql } from "@/lib/platform/db";
import { digestOf } from "@/lib/platform/ids";
import { type Carrier, reader } from "@/lib/protocols";
import type { Projection } from "@/lib/tasks";

/** An approval is between the agent and its reviewers. A client sees neither what was asked nor what was answered. */

export interface SentMessage {
  messageId: string;
  idempotencyKey: string;
  pauseId: string | null;
  isDecision: boolean;
}

export function sentMessages(db: Db, taskId: string): Promise<SentMessage[]> {
  return db.query(sql`
    select message_id, idempotency_key, pause_id, approval_id is not null as is_decision
    from task_commands where task_id = ${taskId} and action = 'send'`);
}

const isMark = (part: Part, name?: string | null): boolean =>
  asksForApproval(reader.askIn({ parts: [part], name }, {}, false));

function hasStamp({ data, metadata }: Part): boolean {
  const json = JSON.stringify([data, metadata]);
  return json.includes('"decisionId":') && json.includes('"revisionDigest":');
}

const JWT = /\beyJ[\w-]{1,200}\.([\w-]{1,20000})\.[\w-]+/g;

/** Whoever has a receipt can get past a tool that checks for one. */
function withoutReceipts(part: Part): Part {
  const mask = (jwt: string, claims: string): string =>
    Buffer.from(claims, "base64url").includes('"argsDigest":') ? "[receipt]" : jwt;
  const json = JSON.stringify(part);
  if (!json.includes("eyJ")) return part;
  return JSON.parse(json, (_, value: unknown) =>
    typeof value === "string" ? value.replace(JWT, mask) : value,
  );
}

/**
 * Of a message or an artifact. Some agents repeat a pause or its reply, even in a later task. Only a reply's parts
 * can be mistaken for ordinary data, so those are looked for only in a task that has been held.
 */
export function shownParts({ parts, name }: Carrier, task: Projection): Part[] {
  const isHidden = (part: Part): boolean =>
    isMark(part, name) || hasStamp(part) || (task.reviewed && reader.claimsApproval(part));
  return parts.filter((part) => !isHidden(part)).map(withoutReceipts);
}

/** Null for a message that is not shown at all. */
export function shownMessage<T extends Message>(message: T, task: Projection, sent: SentMessage[]): T | null {
  const { messageId, role } = message;
  // Going by our own IDs also leaves out the agent's copy of a decision, to which it may give another ID.
  if (role === "ROLE_USER")
    return sent.some((one) => one.messageId === messageId && !one.isDecision) ? message : null;
  const parts = shownParts(message, task);
  return parts.length === 0 || belongsToApproval(message, task, sent) ? null : { ...message, parts };
}

/** Its marks can be in another place, or in metadata that is not kept. So a pause counts unless it was surely a question. */
function belongsToApproval(message: Message, task: Projection, sent: SentMessage[]): boolean {
  const { messageId, parts } = message;
  if (parts.some((part) => isMark(part))) return true;
  if (!task.reviewed) return false;
  if (task.sightings.some(({ place, ask }) => place === `message:${messageId}` && asksForApproval(ask)))
    return true;
  const pause = pauseOf(message, task);
  const pauseId = pause?.id ?? messageId;
  if (pauseId === task.pauseId) return asksForApproval(task.ask);
  const answers = sent.filter((one) => one.pauseId === pauseId);
  // Only a question takes an ordinary message.
  return (!!pause || answers.length > 0) && answers.every(({ isDecision }) => isDecision);
}

/** The pause that the agent began with this message. */
export function pauseOf({ messageId, parts }: Message, { pauses }: Projection): { id: string } | undefined {
  const words = digestOf(parts);
  return pauses.find(({ id }) => id === messageId) ?? pauses.findLast((one) => one.words === words);
}
