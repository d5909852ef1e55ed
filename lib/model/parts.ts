import { z } from "zod";

/** One piece of a message or an artifact: text, data or a file. */
export const partSchema = z
  .strictObject({
    text: z.string().optional(),
    data: z.unknown().optional(),
    raw: z
      .base64("must be base64")
      .optional()
      .describe("A file's bytes. Taskbay stores them and answers with a `url`."),
    url: z.string().optional(),
    filename: z.string().max(255).optional(),
    mediaType: z.string().max(255).optional(),
    metadata: z.record(z.string(), z.unknown()).optional(),
  })
  .refine(
    ({ text, data, raw, url }) =>
      [text, data, raw, url].filter((content) => content !== undefined).length === 1,
    "must have exactly one of text, data, raw and url",
  )
  .meta({ id: "Part" });
export type Part = z.infer<typeof partSchema>;

/** The data of the parts that have a media type. A2A 0.3 has no field for it, so there it is in the metadata. */
export function dataOfType(parts: Part[], type: string): unknown[] {
  return parts
    .filter(({ mediaType, metadata }) =>
      [mediaType, metadata?.mediaType, metadata?.mimeType].some(
        (named) => typeof named === "string" && named.split(";")[0]?.trim().toLowerCase() === type,
      ),
    )
    .map(({ data }) => data);
}
