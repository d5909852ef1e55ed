import { type Command, InvalidArgumentError } from "commander";
import { collectObjectsNow } from "@/lib/operations/collection/objects";
import { exportOrganization, exportTask } from "@/lib/operations/export";
import { redactExpired } from "@/lib/operations/retention/apply";
import { getRetention, previewRetention, setRetention } from "@/lib/operations/retention/policy";
import { redactTask } from "@/lib/operations/retention/redact-task";
import { typedDaysSchema } from "@/lib/operations/retention/schemas";
import type { SystemActor } from "@/lib/platform/actor";
import { plural } from "@/lib/platform/plural";
import { organizationCommand, reportFailure } from "./command";
import { fileName } from "./options";
import { writeNewFile } from "./write-new-file";

export function addDataCommands(program: Command): void {
  organizationCommand(program, "redact", "remove a finished task's content for good", redact).requiredOption(
    "--task <id>",
    "the task",
  );
  organizationCommand(program, "export", "write an organization, or one task, to a .tar.gz", writeExport)
    .requiredOption("--output <file>", "the file, which must not exist yet", fileName)
    .option("--task <id>", "only this task");

  const retention = program.command("retention").description("how long finished tasks are kept");
  const dryRun = ["--dry-run", "only count what would be removed"] as const;
  organizationCommand(retention, "show", "print how long finished tasks are kept", async (actor) =>
    printSetting(await getRetention(actor)),
  );
  organizationCommand(retention, "set", "redact each task a number of days after it finished", set)
    .requiredOption("--days <days>", "how long to keep them", readDays)
    .option(...dryRun);
  organizationCommand(retention, "off", "keep everything from now on", async (actor) =>
    printSetting(await setRetention(actor, { days: null })),
  );
  organizationCommand(
    retention,
    "apply",
    "redact the tasks that are old enough now, without waiting for a worker",
    apply,
  ).option(...dryRun);
}

function readDays(typed: string): number {
  const { data, error } = typedDaysSchema.safeParse(typed);
  if (error) throw new InvalidArgumentError(`It ${error.issues[0]?.message}.`);
  return data;
}

async function redact(actor: SystemActor, { task }: { task: string }): Promise<void> {
  const redacted = await redactTask(actor, task.trim());
  console.log(
    `${redacted ? "Redacted." : "The task was already redacted."} Its approvals, notes and audit events are kept.`,
  );
  await removeFiles(actor);
}

async function removeFiles({ organizationId }: SystemActor): Promise<void> {
  const obstacle = await collectObjectsNow(organizationId);
  if (obstacle) console.log(`${obstacle} A worker will remove the files.`);
}

function printSetting({ days }: { days: number | null }): void {
  console.log(
    days === null
      ? "Finished tasks are kept for ever."
      : `Tasks are redacted ${plural(days, "day")} after they finished.`,
  );
}

async function printPreview(actor: SystemActor, days?: number): Promise<void> {
  const { finishedBefore, tasks, calls, events, files, fileBytes } = await previewRetention(actor, days);
  if (!finishedBefore) return printSetting({ days: null });
  console.log(
    `Dry run: nothing was changed. Tasks that finished before ${finishedBefore} would be redacted.\n` +
      `Tasks: ${tasks}. Events: ${events}. Files: ${files}, of ${fileBytes} bytes. Calls that rules decided: ${calls}.`,
  );
}

async function set(actor: SystemActor, { days, dryRun }: { days: number; dryRun?: true }): Promise<void> {
  if (dryRun) return printPreview(actor, days);
  printSetting(await setRetention(actor, { days }));
}

async function apply(actor: SystemActor, { dryRun }: { dryRun?: true }): Promise<void> {
  if (dryRun) return printPreview(actor);
  printSetting(await getRetention(actor));
  let total = 0;
  for (let batch; (batch = await redactExpired(actor)) > 0;) total += batch;
  console.log(`Redacted: ${total}.`);
  await removeFiles(actor);
}

async function writeExport(
  actor: SystemActor,
  { output, task }: { output: string; task?: string },
): Promise<void> {
  const { missing } = await writeNewFile(output, () =>
    task === undefined ? exportOrganization(actor) : exportTask(actor, task.trim()),
  );
  console.log(`Wrote ${output}.`);
  for (const name of missing)
    reportFailure(`The export lacks ${name}, which is missing or corrupt in the object store.`);
}
