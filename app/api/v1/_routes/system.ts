import { jobSchema, listFailedJobs, listWorkers, retryJob, workerSchema } from "@/lib/operations/system";
import { pageQuerySchema, pageSchema } from "@/lib/platform/paging";
import { operation } from "./operation";

export const systemOperations = [
  operation("listWorkers", "GET /system/workers", {
    summary: "List the running workers, and those that stopped reporting in the last hour",
    query: pageQuerySchema,
    answer: pageSchema(workerSchema),
    handle: ({ actor, query }) => listWorkers(actor, query),
  }),
  operation("listFailedJobs", "GET /system/jobs", {
    summary: "List the organization's jobs that have failed or are being retried",
    query: pageQuerySchema,
    answer: pageSchema(jobSchema),
    handle: ({ actor, query }) => listFailedJobs(actor, query),
  }),
  operation("retryJob", "POST /system/jobs/{id}/retry", {
    summary: "Try a job again now",
    handle: ({ actor, param }) => retryJob(actor, param("id")),
  }),
];
