import type { Command } from "commander";
import { openTaskbay, placeOf, type Taskbay } from "@/lib/operations/open";
import { schema } from "@/lib/operations/schema";
import { type Config, readConfig } from "@/lib/platform/config";
import { dataDirOption } from "./options";

/** Adds a command that works on a data directory and the A2A_ settings. */
export function command<Options>(
  parent: Command,
  name: string,
  description: string,
  run: (config: Config, options: Options) => Promise<void>,
): Command {
  return parent
    .command(name)
    .description(description)
    .addOption(dataDirOption())
    .action((options: Options & { dataDir?: string }) => run(readConfig(process.env, options), options));
}

export async function withTaskbay(config: Config, work: (taskbay: Taskbay) => Promise<void>): Promise<void> {
  const taskbay = await openTaskbay(config);
  // A mistyped directory would otherwise pass for a store in which all is well.
  if (taskbay.migrated.length === schema.migrations.length)
    console.error(`Note: there was no store in ${placeOf(config)}, so a new, empty one was created.`);
  await work(taskbay).finally(taskbay.close);
}
