import { digestOf } from "@/lib/platform/ids";
import type { Fact } from "./facts";

/** A stored format, which docs/reference/formats.md specifies: what an old fact hashes to can never change. */

export const ACTOR_TYPES = ["user", "agent", "system"] as const;

export type Action = Fact["action"];

type DetailsAmong<Each extends Fact, A> = Each extends unknown
  ? A extends Each["action"]
    ? Omit<Each, "action" | "agentId" | "taskId">
    : never
  : never;
/** What a fact says beyond the fields that have columns of their own. */
export type Details<A extends Action = Action> = DetailsAmong<Fact, A>;

/** What things were called when the fact was written. `subject` is the person or team that it concerns. */
export type Names = Partial<Record<"actor" | "token" | "agent" | "subject", string>>;

export interface Link {
  position: number;
  hash: string;
}

export const START: Link = { position: 0, hash: "0".repeat(64) };

/** Every column of a fact, as it is hashed and exported. */
export interface ChainedFact extends Link {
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

export type UnchainedFact = Omit<ChainedFact, keyof Link | "previousHash" | "createdAt">;

export function chainOnto(last: Link, fact: UnchainedFact, createdAt: string): ChainedFact {
  const content = { ...fact, createdAt, position: last.position + 1, previousHash: last.hash };
  return { ...content, hash: digestOf(content) };
}

export function matchesHash({ hash, ...content }: Link): boolean {
  return digestOf(content) === hash;
}
