import { z } from "zod";

const OF_THE_INSTALLATION = "Null outside the organization `local`.";

export const workerSchema = z
  .object({
    id: z.uuid(),
    status: z.enum(["live", "silent"]),
    version: z.string(),
    servesConsole: z.boolean().describe("Whether it runs inside `taskbay start`."),
    startedAt: z.iso.datetime(),
    seenAt: z.iso.datetime(),
    host: z.string().nullable().describe(OF_THE_INSTALLATION),
    pid: z.int().nullable().describe(OF_THE_INSTALLATION),
    load: z
      .record(z.string(), z.int())
      .nullable()
      .describe(`The jobs that it was running, by queue. ${OF_THE_INSTALLATION}`),
  })
  .meta({ id: "Worker" });
export type WorkerView = z.infer<typeof workerSchema>;

export const jobSchema = z
  .object({
    id: z.uuid(),
    topic: z.string().describe("What it does, such as `task.send`."),
    status: z.enum(["retrying", "failed"]).describe("A job that has failed is not tried again by itself."),
    attempts: z.int(),
    error: z.string(),
    nextAttemptAt: z.iso.datetime().nullable(),
    taskId: z.uuid().nullable(),
    agentId: z.uuid().nullable(),
  })
  .meta({ id: "Job" });
export type JobView = z.infer<typeof jobSchema>;
