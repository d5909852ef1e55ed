import type { Command } from "commander";
import { backUp } from "@/lib/operations/backup/back-up";
import { restore } from "@/lib/operations/backup/restore";
import type { Resumed } from "@/lib/operations/backup/resume";
import { takeOver } from "@/lib/operations/store/check";
import { placeOf } from "@/lib/operations/store/place";
import { type Config, readConfig } from "@/lib/platform/config";
import { secretsFile } from "@/lib/platform/key-ring";
import { objectStore } from "@/lib/platform/objects/store";
import { command, withTaskbay } from "./command";
import { dataDirOption, fileName } from "./options";
import { withProgress } from "./progress";

interface Options {
  dataDir?: string;
  acceptDamage?: boolean;
  takeOver?: boolean;
}

export function addBackupCommands(program: Command): void {
  const add = (name: string, description: string, run: typeof runBackup): Command =>
    program
      .command(name)
      .description(description)
      .addOption(dataDirOption())
      .argument("<file>", "the archive", fileName)
      .action((file: string, options: Options) => run(readConfig(process.env, options), file, options));

  add("backup", "write the rows and objects, as of one moment, to a new file", runBackup).option(
    "--accept-damage",
    "exit with 0 although the store has lost objects",
  );
  add("restore", "fill an empty store from a backup", runRestore)
    .option("--accept-damage", "restore although the audit trail does not verify")
    .option("--take-over", "use objects that belong to the original, which is out of use for good");

  const store = program.command("store").description("which copy of a store is the one in use");
  command(store, "take-over", "use this copy and its objects from now on, as after a restore", runTakeOver);
}

function runTakeOver(config: Config): Promise<void> {
  const work = async (): Promise<void> => {
    const resumed = await takeOver();
    console.log(
      `The store in ${placeOf(config)} is now the one in use, with the objects in ${objectStore().place}.`,
    );
    printResumed(resumed);
  };
  return withTaskbay(config, work, { takeOver: true });
}

function printResumed({ uncertain, undelivered, held }: Resumed): void {
  console.log(
    `Not sent, as they may have gone out since: ${uncertain} commands, now uncertain, and ${undelivered} notifications, now failed.`,
  );
  console.log(`Open tasks that await an administrator's release, under Settings, Data: ${held}.`);
  console.log(
    "Sign-ins and invitations have ended. Revoke again any token or membership that was ended since.",
  );
}

async function runBackup(config: Config, file: string, { acceptDamage }: Options): Promise<void> {
  const { takenAt, rows, objects, damagedObjects, keyIds, leftOut } = await withProgress((progress, warn) =>
    backUp(config, file, { progress, damaged: (folder, reason) => warn(`${folder}: ${reason}`) }),
  );
  console.log(`Wrote ${file}, as of ${takenAt}. Rows: ${rows}. Objects: ${objects}.`);
  const keys = config.vaultKeys.length > 0 ? "A2A_VAULT_KEYS" : secretsFile();
  const needed = keyIds.length > 0 ? ` Its secrets need the vault key ${keyIds.join(" and ")}.` : "";
  console.log(`It holds no keys and no settings: keep a copy of ${keys}, apart from it.${needed}`);
  if (leftOut.length > 0) console.error(`Left out, as they are not Taskbay's tables: ${leftOut.join(", ")}.`);
  if (damagedObjects === 0) return;
  console.error(
    `Objects that are missing or corrupt in ${objectStore().place}, and so not in the backup: ${damagedObjects}. ` +
      "It can be restored without them. If they are gone for good, --accept-damage makes this no failure.",
  );
  if (!acceptDamage) process.exitCode = 1;
}

async function runRestore(config: Config, file: string, options: Options): Promise<void> {
  const restored = await withProgress((progress) => restore(config, file, { ...options, progress }));
  const { takenAt, rows, objects, damagedObjects, missingKeyIds } = restored;
  console.log(
    `Restored the backup of ${takenAt}. Rows: ${rows}, in ${placeOf(config)}. Objects: ${objects}, in ${objectStore().place}.`,
  );
  printResumed(restored);
  for (const problem of restored.auditProblems) console.error(problem);
  if (damagedObjects > 0)
    console.error(
      `Objects that the store had lost before the backup, and that are missing: ${damagedObjects}.`,
    );
  if (missingKeyIds.length === 0)
    return console.log("A backup holds no keys. None of its secrets needs a key that is missing here.");
  const mend =
    config.vaultKeys.length > 0
      ? "add the earlier keys to the end of A2A_VAULT_KEYS"
      : `copy the earlier secrets.json to ${secretsFile()}, or set A2A_VAULT_KEYS as it was`;
  console.error(
    `A backup holds no keys, and the present ones do not open its secrets: the vault key ${missingKeyIds.join(" and ")} is missing. ` +
      "Without it credentials and channels do not work, and the audit trail's signatures could not be checked. " +
      `Before you start Taskbay, ${mend}. Then run \`taskbay audit verify\`.`,
  );
}
