import type { Command } from "commander";
import { withStore } from "@/lib/operations/open";
import type { SystemActor } from "@/lib/platform/actor";
import type { Config } from "@/lib/platform/config";
import { schemaDrift } from "@/lib/platform/db/drift";
import { listMigrations } from "@/lib/platform/db/migrate";
import { rebuildAll, rebuildTask, upgradeProjections } from "@/lib/tasks";
import { command, organizationCommand, reportFailure, withNewOrExisting, withTaskbay } from "./command";

export function addDatabaseCommands(program: Command): void {
  const projections = program
    .command("projections")
    .description("what is shown of tasks, which is built from their event logs");
  organizationCommand(
    projections,
    "rebuild",
    "rebuild every task from its event log",
    rebuildProjections,
  ).option("--task <id>", "only this task");

  const database = program.command("db").description("the database schema");
  command(database, "migrate", "apply pending migrations", migrateDatabase);
  command(database, "list", "list migrations, applied and pending", printMigrations);
  command(database, "check", "exit with 1 unless the schema is what this release expects", checkSchema);
}

function migrateDatabase(config: Config): Promise<void> {
  return withNewOrExisting(config, async ({ migrated }) => {
    for (const name of migrated) console.log(`Applied ${name}.`);
    if (migrated.length === 0) console.log("The database is up to date.");
  });
}

/** It does not migrate first: this is how an operator sees what an upgrade will do. */
async function printMigrations(config: Config): Promise<void> {
  for (const { name, appliedAt } of await withStore(config, listMigrations)) {
    console.log(`${name}  ${appliedAt ? `applied ${appliedAt.toISOString()}` : "pending"}`);
  }
}

function checkSchema(config: Config): Promise<void> {
  return withTaskbay(config, async ({ database }) => {
    const drift = await schemaDrift(database);
    if (!drift) return console.log("The schema matches what this release expects.");
    console.log(
      `The schema differs from what this release expects. This SQL would make it match:\n\n${drift}`,
    );
    process.exitCode = 1;
  });
}

async function rebuildProjections(actor: SystemActor, { task }: { task?: string }): Promise<void> {
  // A rebuild alone would keep the requests that an earlier release opened, when it read pauses differently.
  await upgradeProjections();
  if (task !== undefined) {
    await rebuildTask(actor, task.trim());
    return console.log("Rebuilt: 1. Refused: 0.");
  }
  const count = { rebuilt: 0, refused: 0 };
  for await (const { taskId, refusal } of rebuildAll(actor)) {
    if (refusal) reportFailure(`Task ${taskId} was left as it is. ${refusal.message}`);
    count[refusal ? "refused" : "rebuilt"]++;
  }
  console.log(`Rebuilt: ${count.rebuilt}. Refused: ${count.refused}.`);
}
