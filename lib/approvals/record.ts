import { recordFact } from "@/lib/audit";
import type { Action } from "@/lib/model/actions";
import type { DialectName, Offer } from "@/lib/model/asks";
import { type Actor, type MemberActor, systemActor } from "@/lib/platform/actor";
import { rowsLike, sql, type Tx } from "@/lib/platform/db";
import { markChanged } from "@/lib/platform/freshness";
import { digestOf, newId } from "@/lib/platform/ids";
import { enqueue } from "@/lib/platform/outbox";
import { raise, type TaskRow } from "@/lib/tasks";
import { Decision, DecisionRequest } from "./entities";
import { readableRequest, type RequestRow } from "./find-request";
import type { Basis } from "./policies/match";
import type { Terms } from "./policies/schemas";
import type { Lapse, Outcome } from "./rules";
import { seal } from "./seals";

/** Each write to the record, with its audit fact. The caller holds the task's lock. */

export const EXPIRE = "approval.expire";

export type Author = Actor | { type: "agent"; organizationId: string };
type RequestRef = Pick<RequestRow, "id" | "organizationId" | "agentId" | "taskId">;

export interface Opening {
  title: string;
  summary: string;
  dialect: DialectName;
  action: Action;
  offer: Offer;
  basis: Basis;
  terms: Terms;
  requester?: Pick<MemberActor, "userId" | "membershipId">;
  replacesId?: string;
  /** The latest that it may expire. */
  deadline?: Date;
  retry?: { requestKey: string; payloadDigest: string };
}

export function about({ id, agentId, taskId }: RequestRef): {
  approvalId: string;
  agentId: string;
  taskId: string;
} {
  return { approvalId: id, agentId, taskId };
}

export function reread(
  tx: Tx,
  { id, organizationId }: Pick<RequestRef, "id" | "organizationId">,
): Promise<RequestRow> {
  return readableRequest(tx, systemActor(organizationId), id);
}

export async function addRequest(
  tx: Tx,
  author: Author,
  task: TaskRow,
  opening: Opening,
): Promise<RequestRow> {
  const { title, summary, dialect, action, terms, requester, deadline } = opening;
  const request = {
    id: newId(),
    organizationId: task.organizationId,
    agentId: task.agentId,
    taskId: task.id,
  };
  const { id, organizationId } = request;
  await tx.em.insert(DecisionRequest, {
    ...request,
    requestKey: id,
    ...opening.retry,
    pauseId: task.projection.pauseId,
    replacesId: opening.replacesId ?? null,
    kind: action.kind,
    dialect,
    title,
    summary,
    risk: terms.risk,
    offerJson: opening.offer,
    basisJson: opening.basis,
    policyJson: terms,
    requesterUserId: requester?.userId ?? null,
    requesterMembershipId: requester?.membershipId ?? null,
    expiresAt: new Date(
      Math.min(tx.now.getTime() + terms.lifetimeSeconds * 1000, deadline?.getTime() ?? Infinity),
    ),
    status: "pending",
    currentRevision: 1,
  });
  await recordFact(tx, author, {
    ...about(request),
    ...(await seal(tx, "approval.opened", id)),
    risk: terms.risk,
  });
  await enqueue(tx, {
    organizationId,
    topic: EXPIRE,
    aggregateType: "approval",
    aggregateId: id,
    subjectId: id,
  });
  return addRevision(tx, author, request, 1, action);
}

/** Opens a request that asks what `before` asked, but for `changes`. */
export function addReplacement(
  tx: Tx,
  author: Author,
  task: TaskRow,
  before: RequestRow,
  changes: Pick<Opening, "terms"> & Partial<Opening>,
): Promise<RequestRow> {
  const {
    id,
    title,
    summary,
    dialect,
    action,
    requesterUserId: userId,
    requesterMembershipId: membershipId,
  } = before;
  return addRequest(tx, author, task, {
    title,
    summary,
    dialect,
    action,
    offer: before.offerJson,
    basis: before.basisJson,
    requester: userId && membershipId ? { userId, membershipId } : undefined,
    replacesId: id,
    ...changes,
  });
}

/** Votes belong to a revision, so a new one voids them all. */
export async function addRevision(
  tx: Tx,
  author: Author,
  request: RequestRef,
  number: number,
  action: Action,
): Promise<RequestRow> {
  const [id, digest] = [newId(), digestOf(action)];
  const row = {
    id,
    organization_id: request.organizationId,
    request_id: request.id,
    number,
    action_json: action,
    digest,
    author_type: author.type,
    author_membership_id: author.type === "user" ? author.membershipId : null,
    created_at: tx.now,
  };
  // Past the ORM, which copies a JSON value and gives some of its keys a meaning.
  await tx.query(sql`insert into decision_revisions select * from ${rowsLike("decision_revisions", [row])}`);
  await updateRequest(tx, request, { currentRevision: number, status: "pending" });
  const sealed = await seal(tx, "approval.revised", id);
  await recordFact(tx, author, { ...about(request), ...sealed, revision: number, digest });
  const task = { id: request.taskId, organizationId: request.organizationId };
  await raise(tx, author.type === "agent" ? null : author, task, {
    kind: "approval.requested",
    approvalId: request.id,
    revision: number,
  });
  return reread(tx, request);
}

export async function updateRequest(
  tx: Tx,
  { id, organizationId }: RequestRef,
  changes: Partial<
    Pick<DecisionRequest, "status" | "assignedMembershipId" | "currentRevision" | "lapse" | "closedAt">
  >,
): Promise<void> {
  await tx.em.nativeUpdate(DecisionRequest, id, changes);
  markChanged(tx, organizationId);
}

export interface Verdict {
  outcome: Outcome;
  rationale: string | null;
  voteRevisionId?: string;
  teamIds?: string[];
  delegateMembershipId?: string;
  retry?: { idempotencyKey: string; payloadDigest: string };
}

/** `request` is as the reviewer saw it. Returns the decision's ID. */
export async function addDecision(
  tx: Tx,
  actor: Actor,
  request: RequestRow,
  verdict: Verdict,
): Promise<string> {
  const { outcome, rationale, voteRevisionId = null, delegateMembershipId } = verdict;
  const { organizationId, revisionId, digest, currentRevision: revision } = request;
  const reviewer = actor.type === "user" ? actor : null;
  const id = newId();
  await tx.em.insert(Decision, {
    id,
    organizationId,
    requestId: request.id,
    outcome,
    rationale,
    revisionId,
    revisionDigest: digest,
    voteRevisionId,
    reviewerUserId: reviewer?.userId ?? null,
    reviewerMembershipId: reviewer?.membershipId ?? null,
    teamIdsJson: verdict.teamIds ?? [],
    delegateMembershipId: delegateMembershipId ?? null,
    idempotencyKey: id,
    ...verdict.retry,
  });
  const sealed = await seal(tx, "approval.decided", id);
  await recordFact(tx, actor, {
    ...about(request),
    ...sealed,
    outcome,
    revision,
    digest,
    membershipId: delegateMembershipId,
  });
  markChanged(tx, organizationId);
  return id;
}

/** Tells whoever asked what has come of it. */
export function raiseOutcome(
  tx: Tx,
  actor: Actor,
  request: RequestRef,
  status: RequestRow["status"],
): Promise<void> {
  const { id: approvalId, taskId: id, organizationId } = request;
  return raise(tx, actor, { id, organizationId }, { kind: "approval.decided", approvalId, status });
}

export async function closeRequest(
  tx: Tx,
  author: Author,
  request: RequestRef,
  ending:
    | { status: "approved" | "rejected" | "changes_requested" | "expired" }
    | { status: "superseded"; lapse: Lapse },
): Promise<void> {
  await updateRequest(tx, request, { ...ending, closedAt: tx.now });
  await recordFact(tx, author, {
    ...about(request),
    ...(await seal(tx, "approval.closed", request.id)),
    ...ending,
  });
}
