import { z } from "zod";
import { tryParseJson } from "@/lib/platform/loose-json";

/**
 * Legacy clients wait for minutes, or for ever, on a stream that broke. But if its events had IDs, they reconnect and
 * name the last. Each ID therefore says what its client waits for, so that any process can answer.
 */
const bookmarkSchema = z.object({
  /** Missing once there is nothing more to wait for. */
  requestId: z.union([z.string(), z.number()]).optional(),
  callId: z.string().optional(),
});
export type Bookmark = z.infer<typeof bookmarkSchema>;

/** The SDKs wait this long before each of two tries, so Taskbay has twice the time to come back. */
export const RECONNECT_MS = 15_000;

/** No two events of a session may have the same ID. */
export const eventIdOf = (bookmark: Bookmark): string =>
  Buffer.from(JSON.stringify({ ...bookmark, event: crypto.randomUUID() })).toString("base64url");

export const readBookmark = (eventId: string | null): Bookmark | undefined =>
  bookmarkSchema.safeParse(tryParseJson(Buffer.from(eventId ?? "", "base64url").toString())).data;
