import {
  approvalFilterSchema,
  approvalSchema,
  decide,
  decisionInputSchema,
  getApproval,
  listApprovals,
  listReviewers,
  listRevisions,
  newRequestSchema,
  openRequest,
  reviewersSchema,
  reviseRequest,
  revisionInputSchema,
  revisionSchema,
  takeBackRequest,
  withdrawRequest,
} from "@/lib/approvals";
import { pageQuerySchema, pageSchema } from "@/lib/platform/paging";
import { operation } from "./operation";

const created = { method: "POST" as const, statuses: [201], answer: approvalSchema };

export const approvalOperations = [
  operation(
    {
      id: "listApprovals",
      method: "GET",
      path: "/approvals",
      summary: "List approval requests, newest first",
      query: approvalFilterSchema,
      answer: pageSchema(approvalSchema),
    },
    ({ actor, query }) => listApprovals(actor, query),
  ),
  operation(
    {
      id: "openRequest",
      path: "/approvals",
      summary: "Ask to have a message approved, and hold its task meanwhile",
      body: newRequestSchema,
      idempotent: true,
      ...created,
    },
    ({ actor, body, key }) => openRequest(actor, body, key),
  ),
  operation(
    {
      id: "getApproval",
      method: "GET",
      path: "/approvals/{id}",
      summary: "Get an approval request",
      answer: approvalSchema,
    },
    ({ actor, param }) => getApproval(actor, param("id")),
  ),
  operation(
    {
      id: "decide",
      path: "/approvals/{id}/decisions",
      summary: "Decide on the revision that you saw; an edit can answer with a linked request",
      body: decisionInputSchema,
      idempotent: true,
      ...created,
    },
    ({ actor, param, body, key }) => decide(actor, param("id"), body, key),
  ),
  operation(
    {
      id: "listRevisions",
      method: "GET",
      path: "/approvals/{id}/revisions",
      summary: "List a request's revisions, newest first",
      query: pageQuerySchema,
      answer: pageSchema(revisionSchema),
    },
    ({ actor, param, query }) => listRevisions(actor, param("id"), query),
  ),
  operation(
    {
      id: "reviseRequest",
      path: "/approvals/{id}/revisions",
      summary: "Revise a request that you opened",
      body: revisionInputSchema,
      ...created,
    },
    ({ actor, param, body }) => reviseRequest(actor, param("id"), body),
  ),
  operation(
    {
      id: "withdrawRequest",
      method: "POST",
      path: "/approvals/{id}/withdraw",
      summary: "Withdraw a request that a person opened",
      answer: approvalSchema,
    },
    ({ actor, param }) => withdrawRequest(actor, param("id")),
  ),
  operation(
    {
      id: "takeBackRequest",
      method: "POST",
      path: "/approvals/{id}/take-back",
      summary: "End a request's delegation, so that all of its reviewers can decide it again",
      answer: approvalSchema,
    },
    ({ actor, param }) => takeBackRequest(actor, param("id")),
  ),
  operation(
    {
      id: "listReviewers",
      method: "GET",
      path: "/approvals/{id}/reviewers",
      summary: "List who could still approve a request",
      answer: reviewersSchema,
    },
    ({ actor, param }) => listReviewers(actor, param("id")),
  ),
];
