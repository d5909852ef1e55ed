import { z } from "zod";
import { TaskbayError } from "./errors";
import { digestOf } from "./ids";
import type { JsonObject } from "./json";

/** Settings that are saved as a whole. Without a check, the second of two open forms would undo the first. */

export const versionSchema = z
  .string()
  .describe("Send it back with a change, so as not to undo someone else's.");

export const seenVersionSchema = z
  .string()
  .max(100)
  .optional()
  .describe("The `version` that you read. If it has changed since, the answer is 409 `stale_revision`.");

export function requireUnchanged(version: string, seenVersion: string | undefined, thing: string): void {
  if (seenVersion === undefined || seenVersion === version) return;
  throw new TaskbayError(
    "stale_revision",
    `This ${thing} was changed while you had it open, so nothing was saved. Load it again, and repeat your change.`,
  );
}

export interface FieldChange {
  field: string;
  before: unknown;
  after: unknown;
}

export function changesBetween(before: JsonObject, after: JsonObject): FieldChange[] {
  return Object.keys(after)
    .map((field) => ({ field, before: before[field] ?? null, after: after[field] ?? null }))
    .filter((change) => digestOf(change.before) !== digestOf(change.after));
}
