import { p } from "@mikro-orm/core";
import { column, defineTable } from "@/lib/platform/db/table";

/** One for each process that runs a worker. It is for people to look at: no lease depends on it. */
export const WorkerHeartbeat = defineTable("worker_heartbeats", {
  properties: {
    id: p.uuid().primary(),
    host: p.text(),
    pid: p.integer(),
    version: p.text(),
    servesConsole: p.boolean(),
    /** How many jobs it was running, by table. */
    loadJson: p.json<Record<string, number>>(),
    startedAt: column.createdAt,
    seenAt: column.createdAt,
  },
});
