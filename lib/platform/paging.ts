import { z } from "zod";
import { TaskbayError } from "./errors";
import { LIMITS } from "./limits";

export interface Page<T> {
  items: T[];
  next: string | null;
}

export const pageQuerySchema = z.object({
  limit: z.coerce.number().int().min(1).max(200).default(50),
  cursor: z.string().max(2000).optional(),
});
export type PageQuery = z.infer<typeof pageQuerySchema>;

export function pageSchema<T>(item: z.ZodType<T>): z.ZodType<Page<T>> {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}

/** Makes a page from a query that asked for `limit + 1` rows: the extra row shows that more follow. Large rows end it early. */
export function toPage<T>(rows: T[], limit: number, keyOf: (last: T) => unknown): Page<T> {
  let bytes = 0;
  const end = rows.findIndex(
    (row, at) =>
      at === limit || ((bytes += Buffer.byteLength(JSON.stringify(row))) > LIMITS.pageBytes && at > 0),
  );
  const last = rows[end - 1];
  return last ? { items: rows.slice(0, end), next: toCursor(keyOf(last)) } : { items: rows, next: null };
}

export function toCursor(key: unknown): string {
  return Buffer.from(JSON.stringify(key)).toString("base64url");
}

export function readCursor<T>(schema: z.ZodType<T>, cursor: string | undefined): T | undefined {
  if (!cursor) return undefined;
  try {
    return schema.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch (cause) {
    throw new TaskbayError("invalid_request", "cursor: must be the `next` value of an earlier page", {
      cause,
    });
  }
}
