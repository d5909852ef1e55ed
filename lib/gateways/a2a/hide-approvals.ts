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

/** Some agents repeat the reply that they got, or its stamp. */
const repeatsDecision = (part: Part): boolean =>
  reader.claimsApproval(part) || JSON.stringify([part.data, part.metadata]).includes('"revisionDigest":');

const JWT = /\beyJ[\w-]{1,200}\.([\w-]{1,20000})\.[\w-]+/g;

/** Whoever has a receipt can get past a tool that checks for one. */
function withoutReceipts(part: Part): Part {
  const mask = (jwt: string, claims: string): string =>
    Buffer.from(claims, "base64url").includes('"argsDigest":') ? "[receipt]" : jwt;
  return JSON.parse(JSON.stringify(part), (_, value: unknown) =>
    typeof value === "string" ? value.replace(JWT, mask) : value,
  );
}

/** Of a message or an artifact. */
export function shownParts({ parts, name }: Carrier, task: Projection): Part[] {
  if (!task.reviewed) return parts;
  return parts.filter((part) => !isMark(part, name) && !repeatsDecision(part)).map(withoutReceipts);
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
  if (!task.reviewed) return false;
  if (parts.some((part) => isMark(part))) return true;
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
