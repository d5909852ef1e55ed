import { type Command, Option } from "commander";
import { commandLineActorOf } from "@/lib/access";
import {
  type KeptKeyAndCheckpoint,
  type ExportQuery,
  publicKeyPem,
  readCheckpointFile,
  readJsonLines,
  readKeyFile,
  replaceSigningKey,
  verifyExport,
} from "@/lib/audit";
import { exportAuditEvents, signCheckpoint, verifyAuditTrail } from "@/lib/operations/audit";
import type { SystemActor } from "@/lib/platform/actor";
import type { Config } from "@/lib/platform/config";
import { TaskbayError } from "@/lib/platform/errors";
import { command, organizationCommand, reportFailure, withTaskbay } from "./command";
import { fileName, orgOption } from "./options";
import { writeNewFile } from "./write-new-file";

interface VerifyOptions {
  org: string;
  key?: string;
  checkpoint?: string;
  checkpointKey?: string;
  export?: string;
}

export function addAuditCommands(program: Command): void {
  const audit = program.command("audit").description("the audit trail");

  command(audit, "verify", "exit with 1 unless the audit trail is intact", verify)
    .addOption(orgOption())
    .option("--key <file>", "check against this public key instead of the stored one", fileName)
    .option("--checkpoint <file>", "an earlier checkpoint that the trail must still contain", fileName)
    .option(
      "--checkpoint-key <file>",
      "the public key of that checkpoint, if it has been replaced since",
      fileName,
    )
    .option("--export <file>", "check this JSON Lines export and open no database; needs --key", fileName);
  command(audit, "key", "print the public key that checks checkpoints and exports", printKey);
  command(audit, "replace-key", "start a new signing key in place of one that is lost for good", replaceKey);
  organizationCommand(audit, "checkpoint", "sign new audit events and print the checkpoint", printCheckpoint);
  organizationCommand(audit, "export", "write the whole audit trail to a file", writeExport)
    .requiredOption("--output <file>", "the file, which must not exist yet", fileName)
    .addOption(
      new Option("--format <format>", "by default csv for a .csv file, else jsonl").choices(["jsonl", "csv"]),
    );
}

async function verify(config: Config, options: VerifyOptions): Promise<void> {
  const evidence = {
    key: options.key === undefined ? undefined : await readKeyFile(options.key),
    checkpoint: options.checkpoint === undefined ? undefined : await readCheckpointFile(options.checkpoint),
    checkpointKey: options.checkpointKey === undefined ? undefined : await readKeyFile(options.checkpointKey),
  };
  if (options.export !== undefined) return verifyFile(options.export, evidence);
  await withTaskbay(config, async () => {
    const { facts, signed, takeover } = await verifyAuditTrail(
      await commandLineActorOf(options.org),
      evidence,
    );
    console.log(
      `The audit trail is intact. Events: ${facts}. Not yet covered by a checkpoint: ${facts - signed}.`,
    );
    if (takeover) {
      console.log(
        `The signing key was replaced at ${takeover.signedAt}. It vouches for events 1 to ${takeover.position} only as they stood then.`,
      );
    }
  });
}

async function verifyFile(file: string, { key, ...kept }: KeptKeyAndCheckpoint): Promise<void> {
  if (!key) {
    throw new TaskbayError(
      "invalid_request",
      "--export needs --key: the public key that `taskbay audit key` prints.",
    );
  }
  const { organizationId, facts, filter, signedAt } = await verifyExport(readJsonLines(file), {
    key,
    ...kept,
  });
  console.log(
    `The export is intact. Events: ${facts}. Organization: ${organizationId}. Signed: ${signedAt}.`,
  );
  if (filter) {
    console.log(
      `It is filtered by ${JSON.stringify(filter)}. It is what Taskbay exported, but only an unfiltered export ` +
        "proves that no event had been changed or removed before.",
    );
  }
}

function printKey(config: Config): Promise<void> {
  return withTaskbay(config, async () => console.log((await publicKeyPem()).trimEnd()));
}

function replaceKey(config: Config): Promise<void> {
  return withTaskbay(config, async () => {
    for (const { slug, refusal } of await replaceSigningKey()) {
      if (refusal) reportFailure(`The new key does not sign for "${slug}". ${refusal}`);
      else console.log(`The new key signs for "${slug}", and vouches for its trail as it stands now.`);
    }
    console.log(
      "Now save the output of `taskbay audit key` and `taskbay audit checkpoint`, and keep the earlier files too.",
    );
  });
}

async function printCheckpoint(actor: SystemActor): Promise<void> {
  console.log(JSON.stringify(await signCheckpoint(actor), null, 2));
}

async function writeExport(
  actor: SystemActor,
  options: { output: string; format?: ExportQuery["format"] },
): Promise<void> {
  const { output, format = /\.csv$/i.test(output) ? "csv" : "jsonl" } = options;
  await writeNewFile(output, () => exportAuditEvents(actor, { format }));
  console.log(`Wrote ${output}.`);
}
