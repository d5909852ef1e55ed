import type { Command } from "commander";
import { openMigrated, type Taskbay } from "@/lib/operations/open";
import { schema } from "@/lib/operations/schema";
import type { Wanted } from "@/lib/operations/store/find";
import { placeOf } from "@/lib/operations/store/place";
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

/** For a command that adds something, and so may be the first. */
export function withNewOrExisting(config: Config, work: (taskbay: Taskbay) => Promise<void>): Promise<void> {
  return withTaskbay(config, work, { create: true });
}

/** Fails where there is no store, unless `wanted` says otherwise. */
export async function withTaskbay(
  config: Config,
  work: (taskbay: Taskbay) => Promise<void>,
  wanted?: Wanted,
): Promise<void> {
  const taskbay = await openMigrated(config, wanted);
  if (taskbay.migrated.length === schema.migrations.length)
    console.error(`Note: there was no store in ${placeOf(config)}, so a new, empty one was created.`);
  await work(taskbay).finally(taskbay.close);
}
