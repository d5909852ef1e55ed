import { operatorOf } from "@/lib/access";
import { withStore } from "@/lib/operations/open";
import type { Config } from "@/lib/platform/config";
import { schemaDrift } from "@/lib/platform/db/drift";
import { listMigrations } from "@/lib/platform/db/migrate";
import { rebuildAll, rebuildTask, upgradeProjections } from "@/lib/tasks";
import { withNewOrExisting, withTaskbay } from "./command";

export function migrateDatabase(config: Config): Promise<void> {
  return withNewOrExisting(config, async ({ migrated }) => {
    console.log(
      migrated.length > 0
        ? migrated.map((name) => `Applied ${name}.`).join("\n")
        : "The database is up to date.",
    );
  });
}

/** It does not migrate first: this is how an operator sees what an upgrade will do. */
export async function printMigrations(config: Config): Promise<void> {
  for (const { name, appliedAt } of await withStore(config, listMigrations)) {
    console.log(`${name}  ${appliedAt ? `applied ${appliedAt.toISOString()}` : "pending"}`);
  }
}

export function checkSchema(config: Config): Promise<void> {
  return withTaskbay(config, async ({ database }) => {
    const drift = await schemaDrift(database);
    console.log(
      drift
        ? `The schema differs from the entities. This would make it match:\n\n${drift}`
        : "The schema matches the entities.",
    );
    if (drift) process.exitCode = 1;
  });
}

export function rebuildProjections(
  config: Config,
  { org, task }: { org: string; task?: string },
): Promise<void> {
  return withTaskbay(config, async () => {
    const actor = await operatorOf(org);
    // Only this replaces the requests that an earlier release opened on its reading of a pause.
    await upgradeProjections();
    if (task !== undefined) {
      await rebuildTask(actor, task.trim());
      return console.log("Rebuilt: 1. Refused: 0.");
    }
    const count = { rebuilt: 0, refused: 0 };
    for await (const { taskId, refusal } of rebuildAll(actor)) {
      if (refusal) console.error(`Task ${taskId} was left as it is. ${refusal.message}`);
      count[refusal ? "refused" : "rebuilt"]++;
    }
    console.log(`Rebuilt: ${count.rebuilt}. Refused: ${count.refused}.`);
    if (count.refused > 0) process.exitCode = 1;
  });
}
