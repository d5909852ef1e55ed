import { createHash } from "node:crypto";
import { z } from "zod";
import { digestOf } from "@/lib/platform/ids";
import type { ChainLink } from "./chain";

/** A JSON Lines export is a header, the events and an end. Files are kept for years, so this only ever grows. */

export const EXPORT_FORMAT = { format: "taskbay-audit", version: 1 } as const;

export const exportHeaderSchema = z.looseObject({
  format: z.literal(EXPORT_FORMAT.format),
  version: z.literal(EXPORT_FORMAT.version),
  organizationId: z.string(),
  /** Null when it is the whole chain. */
  filter: z.record(z.string(), z.string()).nullable(),
  /** The signature of the latest checkpoint. */
  checkpoint: z.string().nullable(),
  /** Why Taskbay would not sign it. */
  problem: z.string().nullable(),
});
export type ExportHeader = z.infer<typeof exportHeaderSchema>;

export const endSchema = z.strictObject({
  end: z.literal(true),
  facts: z.int(),
  signature: z.string().nullable(),
});
export type ExportEnd = z.infer<typeof endSchema>;

/** What the end signs: the header and every event's hash, in order. */
export class ExportDigest {
  facts = 0;
  private readonly running = createHash("sha256");

  constructor(header: unknown) {
    this.running.update(digestOf(header));
  }

  add({ hash }: ChainLink): void {
    this.running.update(hash);
    this.facts++;
  }

  finish(): string {
    return this.running.digest("hex");
  }
}
