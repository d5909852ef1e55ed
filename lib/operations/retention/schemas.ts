import { z } from "zod";

const MOST_DAYS = 36_500;
const IN_RANGE = `must be a whole number of days from 1 to ${MOST_DAYS}`;

const days = z.int(IN_RANGE).min(1, IN_RANGE).max(MOST_DAYS, IN_RANGE);

/** As a person writes it: "90", "90d" or "90 days". */
export const typedDaysSchema = z.preprocess(
  (typed) => (typeof typed === "string" ? Number(/^(\d+)\s*(d|days?)?$/i.exec(typed.trim())?.[1]) : typed),
  days,
);

export const retentionSchema = z
  .strictObject({
    days: days.nullable().describe("A task is redacted this long after it finished. Null keeps everything."),
  })
  .meta({ id: "Retention" });
export type Retention = z.infer<typeof retentionSchema>;

export const previewQuerySchema = z.object({
  days: typedDaysSchema.optional().describe("By default the organization's present setting."),
});

export const retentionPreviewSchema = z
  .object({
    days: days.nullable(),
    finishedBefore: z.iso.datetime().nullable().describe("Null when everything is kept."),
    tasks: z.int().describe("How many tasks would be redacted now."),
    calls: z
      .int()
      .describe("How many calls that rules decided would be. One that people decided counts as a task."),
    events: z.int(),
    files: z
      .int()
      .describe("Counted once for each task that has them. One that another task has too is kept."),
    fileBytes: z.int(),
  })
  .meta({ id: "RetentionPreview" });
export type RetentionPreview = z.infer<typeof retentionPreviewSchema>;
