import { z } from "zod";
import { jobSchema, listFailedJobs, listWorkers, retryJob, workerSchema } from "@/lib/operations/system";
import { pageQuerySchema, pageSchema } from "@/lib/platform/paging";
import { operation } from "./operation";

export const systemOperations = [
  operation(
    {
      id: "listWorkers",
      method: "GET",
      path: "/system/workers",
      summary: "List the workers that run, and those that fell silent in the last hour",
      query: pageQuerySchema,
      answer: pageSchema(workerSchema),
    },
    ({ actor, query }) => listWorkers(actor, query),
  ),
  operation(
    {
      id: "listFailedJobs",
      method: "GET",
      path: "/system/jobs",
      summary: "List the organization's jobs that have failed or are being retried",
      query: pageQuerySchema,
      answer: pageSchema(jobSchema),
    },
    ({ actor, query }) => listFailedJobs(actor, query),
  ),
  operation(
    {
      id: "retryJob",
      method: "POST",
      path: "/system/jobs/{id}/retry",
      summary: "Try a job again now",
      answer: z.object({}),
    },
    ({ actor, param }) => retryJob(actor, param("id")).then(() => ({})),
  ),
];
