export { awaitsDecision, LIVE_REQUEST } from "./awaiting";
export { openRequest, reviseRequest, withdrawRequest } from "./by-hand";
export { displayTitle, type TitleSource } from "./changes";
export { TITLE_SOURCE } from "./find-request";
export { decide } from "./decide";
export { takeBackRequest } from "./delegation";
export { deletePolicy, savePolicy } from "./policies/manage";
export { getPolicy, listPolicies, policiesWithWarnings, unmeetablePolicies } from "./policies/queries";
export * from "./policies/schemas";
export { tryPolicy } from "./policies/try-policy";
export {
  getApproval,
  getApprovals,
  getRevision,
  listApprovals,
  listRevisions,
  neighboursOf,
  relatedRequests,
} from "./queries";
export { finishRequestSyncs } from "./sync-requests";
export { effectOfVote, listReviewers, shortfallOn, surplusVotes } from "./reviewers";
export { describeEnding, type Outcome } from "./rules";
export * from "./schemas";
export { verifySeals } from "./seals";
export { needsOf, REQUEST_TITLES } from "./task-needs";
