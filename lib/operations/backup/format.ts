import { z } from "zod";
import { TaskbayError } from "@/lib/platform/errors";

/** A stored format, which docs/reference/formats.md specifies. Every later release reads this version. */
export const FORMAT = { format: "taskbay-backup", version: 1 } as const;

export const headerSchema = z.object({
  takenAt: z.iso.datetime(),
  /** Those that had been applied, in order. */
  migrations: z.array(z.string()).min(1),
  tables: z.array(z.object({ name: z.string(), columns: z.array(z.string()), rows: z.int() })),
  sequences: z.array(z.object({ name: z.string(), lastValue: z.string().regex(/^-?\d+$/) })),
});
export type Header = z.infer<typeof headerSchema>;

export const trailerSchema = z.object({
  objects: z.int(),
  /** Objects that rows name, and that the store had lost by then. */
  damagedObjects: z.int(),
});
export type Trailer = z.infer<typeof trailerSchema>;

/** An archive is a header, rows, objects and a trailer, in that order. */
export type BackupEntry =
  | { type: "header"; header: Header }
  /** A row is a line: a JSON array of its values, each as the database writes it in text. */
  | { type: "rows"; table: string; lines: string }
  | { type: "object"; organizationId: string; digest: string; bytes: Buffer }
  | { type: "trailer"; trailer: Trailer };

export type ReportProgress = (step: string, done: number, total: number) => void;

export function invalidBackup(reason: string, cause?: unknown): TaskbayError {
  return new TaskbayError("backup_invalid", `${reason} Nothing was restored.`, { cause });
}
