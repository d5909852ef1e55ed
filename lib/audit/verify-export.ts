import type { KeyObject } from "node:crypto";
import { z } from "zod";
import { TaskbayError } from "@/lib/platform/errors";
import { type ChainLink, matchesHash } from "./chain";
import { brokenAt, ChainVerifier } from "./chain-verifier";
import {
  endSchema,
  ExportDigest,
  type ExportEnd,
  type ExportHeader,
  exportHeaderSchema,
} from "./export-format";
import type { JsonLine } from "./files";
import { openGivenCheckpoint, readSigned } from "./signing";
import type { KeptKeyAndCheckpoint } from "./verify-store";

const linkSchema = z.object({ position: z.int(), previousHash: z.string(), hash: z.string() });

/** Not parsed into a copy: the hash covers the line as it stands, with whatever was added to it. */
const isEvent = (value: unknown): value is ChainLink & { previousHash: string } =>
  linkSchema.safeParse(value).success;

export interface VerifiedExport extends Pick<ExportHeader, "organizationId" | "filter"> {
  facts: number;
  signedAt: string;
}

const damaged = (what: string): TaskbayError => new TaskbayError("archive_damaged", `The export ${what}.`);

/** Needs no database. It throws at the first thing that is wrong. */
export async function verifyExport(
  lines: AsyncGenerator<JsonLine>,
  { key, checkpoint: kept, checkpointKey = key }: KeptKeyAndCheckpoint & { key: KeyObject },
): Promise<VerifiedExport> {
  const first = await lines.next();
  const header = readHeader(first.done ? undefined : first.value.value);
  const { organizationId, filter } = header;
  const own =
    header.checkpoint && (await openGivenCheckpoint("The export", organizationId, header.checkpoint, key));
  const earlier =
    kept && (await openGivenCheckpoint("The checkpoint in the file", organizationId, kept, checkpointKey));
  if (filter && earlier)
    throw new TaskbayError(
      "invalid_request",
      "A filtered export has gaps, so no checkpoint can be held against it.",
    );

  const verifier = filter ? null : new ChainVerifier();
  for (const checkpoint of [own, earlier]) if (checkpoint) verifier?.expect(checkpoint);
  const digest = new ExportDigest(header);
  let end: ExportEnd | undefined;
  for await (const { number, value } of lines) {
    if (end) throw damaged(`goes on after its end, at line ${number}`);
    if (isEvent(value)) {
      if (verifier) verifier.step(value);
      else if (!matchesHash(value)) throw brokenAt(value.position, "this event was edited");
      digest.add(value);
    } else {
      end = endSchema.safeParse(value).data;
      if (!end) throw damaged(`has something that is not an event at line ${number}`);
    }
  }

  if (!end) throw damaged(`was cut short: it stops after ${digest.facts} events, without its last line`);
  verifier?.finish();
  if (end.facts !== digest.facts)
    throw damaged(`was made with ${end.facts} events, and now has ${digest.facts}`);
  if (!own || !end.signature) throw damaged("is not signed. Its first line says why");
  const signed = await readSigned("taskbay-export", end.signature, key);
  if (signed?.digest !== digest.finish()) throw damaged("was changed after it was signed");
  return { organizationId, filter, facts: end.facts, signedAt: own.signedAt };
}

function readHeader(value: unknown): ExportHeader {
  const { data } = exportHeaderSchema.safeParse(value);
  if (data) return data;
  throw new TaskbayError(
    "invalid_request",
    "This is not an audit export in JSON Lines that this release can read: its first line is not the header of one.",
  );
}
