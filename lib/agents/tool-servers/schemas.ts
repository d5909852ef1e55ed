import { z } from "zod";
import { toolDefinitionSchema } from "@/lib/model/tool-definition";
import { oneOf } from "@/lib/platform/input";
import { LIMITS } from "@/lib/platform/limits";
import { pageQuerySchema } from "@/lib/platform/paging";
import { PRESENCES } from "./entities";

export const toolStatusSchema = z.enum(["accepted", "new", "changed"]);
export type ToolStatus = z.infer<typeof toolStatusSchema>;

export const toolFilterSchema = pageQuerySchema.extend({
  status: oneOf(["accepted", "unaccepted"])
    .optional()
    .describe("`unaccepted` is new or changed, and not gone."),
});
export type ToolFilter = z.infer<typeof toolFilterSchema>;

export const toolSchema = z
  .object({
    name: z.string(),
    status: toolStatusSchema.describe("No rule approves a call of a tool that is new or changed."),
    presence: z
      .enum(PRESENCES)
      .describe(
        "Whether the server lists it to Taskbay, only a client has seen it, or it is no longer listed.",
      ),
    definition: toolDefinitionSchema.describe("As it was last seen, in the server's own words."),
    digest: z.string().describe("Of `definition`."),
    acceptedDefinition: toolDefinitionSchema
      .nullable()
      .describe("Of a changed tool. Only administrators get it."),
    changedAt: z.iso.datetime(),
  })
  .meta({ id: "Tool" });
export type ToolView = z.infer<typeof toolSchema>;

export const chosenToolsSchema = z.strictObject({
  digests: z
    .array(
      z
        .string()
        .trim()
        .toLowerCase()
        .regex(/^[\da-f]{64}$/, "must be a tool's digest"),
    )
    .min(1, "Choose at least one tool.")
    .max(LIMITS.toolsAtOnce)
    .describe("The `digest` of each tool, as the caller saw it."),
});
export type ChosenTools = z.infer<typeof chosenToolsSchema>;
