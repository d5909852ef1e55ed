import { jobSchema, listFailedJobs, listWorkers, retryJob, workerSchema } from "@/lib/operations/system";
import { operation, pagedList } from "./operation";

export const systemOperations = [
  operation("listWorkers", "GET /system/workers", {
    summary: "List the running workers, and those that stopped reporting in the last hour",
    ...pagedList(workerSchema),
    handle: ({ actor, query }) => listWorkers(actor, query),
  }),
  operation("listFailedJobs", "GET /system/jobs", {
    summary: "List the organization's jobs that have failed or are being retried",
    ...pagedList(jobSchema),
    handle: ({ actor, query }) => listFailedJobs(actor, query),
  }),
  operation("retryJob", "POST /system/jobs/{id}/retry", {
    summary: "Try a job again now",
    handle: ({ actor, param }) => retryJob(actor, param("id")),
  }),
];
