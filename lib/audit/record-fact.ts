import type { MemberActor, SystemActor } from "@/lib/platform/actor";
import type { Tx } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { storableJson } from "@/lib/platform/json";
import { singleton } from "@/lib/platform/singleton";
import { insertFacts, lockChains, namesOf } from "./append.sql";
import { chainOnto, type UnchainedFact } from "./chain";
import type { Fact } from "./facts";

/** Wider than an actor: someone who asks to join is no member yet, and an agent calls no use case. */
export type Author =
  | Pick<MemberActor, "type" | "organizationId" | "userId" | "token">
  | SystemActor
  | { type: "agent"; organizationId: string };

/** A fact's target is the first of these that it names. */
const TARGETS = [
  "approvalId",
  "policyId",
  "channelId",
  "commandId",
  "grantId",
  "tokenId",
  "teamId",
  "membershipId",
  "invitationId",
  "userId",
  "taskId",
  "agentId",
] as const;

interface Recorded {
  author: Author;
  fact: { action: string } & Partial<Record<(typeof TARGETS)[number] | "subjectId" | "name", string>>;
}

const waiting = singleton("audit:waiting", () => new WeakMap<Tx, Recorded[]>());

/**
 * Call it in the transaction that makes the change, so that neither can exist without the other. The facts
 * are written together just before the commit: a lock that is always taken last can join no deadlock.
 */
export async function recordFact(tx: Tx, author: Author, fact: Fact): Promise<void> {
  const recorded = waiting.get(tx) ?? [];
  if (recorded.push({ author, fact }) > 1) return;
  waiting.set(tx, recorded);
  tx.beforeCommit(() => write(tx, recorded));
}

async function write(tx: Tx, recorded: Recorded[]): Promise<void> {
  const ids = recorded.flatMap((one) => Object.values(namedBy(one)).flatMap((id) => id ?? []));
  const names = await namesOf(tx, ids);
  // A team that this transaction deleted still names the grants that went with it.
  for (const { fact } of recorded) if (fact.teamId && fact.name) names.set(fact.teamId, fact.name);
  const facts = recorded.map((one) => toStored(one, names));

  const heads = await lockChains(tx, [...new Set(facts.map(({ organizationId }) => organizationId))]);
  const chained = heads.flatMap((head) => {
    let last = { position: head.position, hash: head.hash };
    return facts
      .filter(({ organizationId }) => organizationId === head.id)
      .map((fact) => (last = chainOnto(last, fact, head.grownAt.toISOString())));
  });
  await insertFacts(tx, chained);
}

function namedBy({ author, fact }: Recorded): Record<string, string | undefined> {
  const person = author.type === "user" ? author : null;
  return {
    actor: author.type === "agent" ? fact.agentId : person?.userId,
    token: person?.token?.id,
    agent: fact.agentId,
    subject: fact.membershipId ?? fact.userId ?? fact.subjectId,
  };
}

/** In the form in which the database gives it back, or its hash would not match when it is read. */
function toStored({ author, fact }: Recorded, names: Map<string, string>): UnchainedFact {
  const { action, agentId, taskId, ...details } = fact;
  const person = author.type === "user" ? author : null;
  const uuid = (id?: string): string | null => id?.toLowerCase() ?? null;
  const named = Object.entries(namedBy({ author, fact })).map(([role, id]) => [
    role,
    names.get(uuid(id) ?? ""),
  ]);
  const id = newId();
  return {
    id,
    organizationId: author.organizationId.toLowerCase(),
    eventKey: `${action}:${id}`,
    action,
    actorType: author.type,
    actorUserId: uuid(person?.userId),
    actorTokenId: uuid(person?.token?.id),
    targetId: (TARGETS.map((name) => fact[name]).find(Boolean) ?? author.organizationId).toLowerCase(),
    agentId: uuid(agentId),
    taskId: uuid(taskId),
    details: JSON.parse(JSON.stringify(storableJson(details))),
    names: Object.fromEntries(named.filter(([, name]) => name !== undefined)),
  };
}
