import { digestOf } from "@/lib/platform/ids";
import type { AuditEvent } from "./events";

/** A stored format, which docs/reference/formats.md specifies: what an old event hashes to can never change. */

export const ACTOR_TYPES = ["user", "agent", "system"] as const;

export type AuditAction = AuditEvent["action"];

type DetailsAmong<Each extends AuditEvent, A> = Each extends unknown
  ? A extends Each["action"]
    ? Omit<Each, "action" | "agentId" | "taskId">
    : never
  : never;
/** What an event says beyond the fields that have columns of their own. */
export type Details<A extends AuditAction = AuditAction> = DetailsAmong<AuditEvent, A>;

/** What things were called when the event was written. `subject` is the person or team that it concerns. */
export type Names = Partial<Record<"actor" | "token" | "agent" | "subject", string>>;

export interface ChainLink {
  position: number;
  hash: string;
}

export const START: ChainLink = { position: 0, hash: "0".repeat(64) };

/** Every column of an event, as it is hashed and exported. */
export interface ChainedEvent extends ChainLink {
  id: string;
  organizationId: string;
  eventKey: string;
  createdAt: string;
  action: string;
  actorType: (typeof ACTOR_TYPES)[number];
  actorUserId: string | null;
  actorTokenId: string | null;
  targetId: string;
  agentId: string | null;
  taskId: string | null;
  details: Details;
  names: Names;
  previousHash: string;
}

export type UnchainedEvent = Omit<ChainedEvent, keyof ChainLink | "previousHash" | "createdAt">;

export function chainOnto(last: ChainLink, event: UnchainedEvent, createdAt: string): ChainedEvent {
  const content = { ...event, createdAt, position: last.position + 1, previousHash: last.hash };
  return { ...content, hash: digestOf(content) };
}

export function matchesHash({ hash, ...content }: ChainLink): boolean {
  return digestOf(content) === hash;
}
