import { z } from "zod";
import { TASK_STATES } from "@/lib/model/states";
import { shortText } from "@/lib/platform/input";
import { LIMITS } from "@/lib/platform/limits";
import { pageQuerySchema } from "@/lib/platform/paging";

const tenant = shortText().optional().describe("By default the tenant that the card names.");

export const remoteTaskQuerySchema = pageQuerySchema.extend({
  tenant,
  state: z.enum(TASK_STATES).optional(),
});
export type RemoteTaskQuery = z.infer<typeof remoteTaskQuerySchema>;

export const trackSchema = z.strictObject({ remoteTaskId: shortText(LIMITS.remoteIdBytes).min(1), tenant });
export type Track = z.infer<typeof trackSchema>;

export const remoteTaskSchema = z
  .object({
    remoteTaskId: z.string(),
    title: z.string(),
    state: z.enum(TASK_STATES),
    updatedAt: z.iso.datetime().nullable().describe("By the agent's clock."),
    taskId: z.uuid().nullable().describe("The task in Taskbay, if it is tracked."),
  })
  .meta({ id: "RemoteTask" });
export type RemoteTaskView = z.infer<typeof remoteTaskSchema>;
