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
import { pageSchema } from "@/lib/platform/paging";
import { creates, operation, pagedList } from "./operation";

export const approvalOperations = [
  operation("listApprovals", "GET /approvals", {
    summary: "List approval requests, newest first",
    query: approvalFilterSchema,
    answer: pageSchema(approvalSchema),
    handle: ({ actor, query }) => listApprovals(actor, query),
  }),
  operation("openRequest", "POST /approvals", {
    summary: "Ask for approval of a message; its task takes no other message until that is decided",
    body: newRequestSchema,
    ...creates(approvalSchema),
    handle: ({ actor, body, key }) => openRequest(actor, body, key),
  }),
  operation("getApproval", "GET /approvals/{id}", {
    summary: "Get an approval request",
    answer: approvalSchema,
    handle: ({ actor, param }) => getApproval(actor, param("id")),
  }),
  operation("decide", "POST /approvals/{id}/decisions", {
    summary:
      "Decide on the revision that you saw; if an edit needs a new request, the answer is that request",
    body: decisionInputSchema,
    ...creates(approvalSchema),
    handle: ({ actor, param, body, key }) => decide(actor, param("id"), body, key),
  }),
  operation("listRevisions", "GET /approvals/{id}/revisions", {
    summary: "List a request's revisions, newest first",
    ...pagedList(revisionSchema),
    handle: ({ actor, param, query }) => listRevisions(actor, param("id"), query),
  }),
  operation("reviseRequest", "POST /approvals/{id}/revisions", {
    summary: "Revise a request that you opened",
    body: revisionInputSchema,
    statuses: [201],
    answer: approvalSchema,
    handle: ({ actor, param, body }) => reviseRequest(actor, param("id"), body),
  }),
  operation("withdrawRequest", "POST /approvals/{id}/withdraw", {
    summary: "Withdraw a request that a person opened",
    answer: approvalSchema,
    handle: ({ actor, param }) => withdrawRequest(actor, param("id")),
  }),
  operation("takeBackRequest", "POST /approvals/{id}/take-back", {
    summary: "End a request's delegation, so that all of its reviewers can decide it again",
    answer: approvalSchema,
    handle: ({ actor, param }) => takeBackRequest(actor, param("id")),
  }),
  operation("listReviewers", "GET /approvals/{id}/reviewers", {
    summary: "List who could still approve a request",
    answer: reviewersSchema,
    handle: ({ actor, param }) => listReviewers(actor, param("id")),
  }),
];
