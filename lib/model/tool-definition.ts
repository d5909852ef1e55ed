import { z } from "zod";
import { digestOf } from "@/lib/platform/ids";
import { storableText } from "@/lib/platform/json";
import { LIMITS } from "@/lib/platform/limits";
import { objectSchema } from "./actions";

/** A program wrote it, so it is taken exactly as it is: a near miss must not pass for another. */
export const exactText = (maxLength: number): z.ZodString =>
  z
    .string()
    .min(1)
    .max(maxLength)
    .refine((text) => storableText(text) === text, "must not contain NUL or broken characters");

export const toolNameSchema = exactText(200).refine(
  (name) => !/\p{Cc}/u.test(name),
  "must be one line of text",
);

/** What a server says about one of its tools, as far as a model or a reviewer reads it. Other fields are left out. */
export const toolDefinitionSchema = z
  .object({
    name: toolNameSchema,
    title: z.string().nullish(),
    description: z.string().nullish(),
    inputSchema: objectSchema.nullish(),
    outputSchema: objectSchema.nullish(),
    annotations: objectSchema.nullish(),
  })
  .refine(
    (tool) => Buffer.byteLength(JSON.stringify(tool)) <= LIMITS.toolDefinitionBytes,
    `must be at most ${LIMITS.toolDefinitionBytes / 1024} KiB`,
  );
export type ToolDefinition = z.infer<typeof toolDefinitionSchema>;

/** A field that is null counts as one that is missing. */
export const definitionDigestOf = (tool: ToolDefinition): string =>
  digestOf(Object.fromEntries(Object.entries(tool).filter(([, value]) => (value ?? null) !== null)));

/** Only the server's own claim. */
export const claimsReadOnly = ({ annotations }: ToolDefinition): boolean =>
  annotations?.readOnlyHint === true;
