export { listFailedJobs, retryJob } from "./failed-jobs";
export * from "./schemas";
export { listWorkers, startHeartbeat } from "./workers";
