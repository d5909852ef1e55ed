import type { Command } from "commander";
import { commandLineActorOf } from "@/lib/access";
import { openMigrated, type Taskbay } from "@/lib/operations/open";
import { schema } from "@/lib/operations/schema";
import type { OpenOptions } from "@/lib/operations/store/find";
import { describeDatabase } from "@/lib/operations/store/location";
import type { SystemActor } from "@/lib/platform/actor";
import { type Config, readConfig } from "@/lib/platform/config";
import { dataDirOption, orgOption } from "./options";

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

/** Adds a command that opens the store, and acts as the operator of the organization that `--org` names. */
export function organizationCommand<Options>(
  parent: Command,
  name: string,
  description: string,
  run: (actor: SystemActor, options: Options) => Promise<void>,
): Command {
  return command<Options & { org: string }>(parent, name, description, (config, options) =>
    withTaskbay(config, async () => run(await commandLineActorOf(options.org), options)),
  ).addOption(orgOption());
}

/** Prints a problem and makes the command exit with 1, without stopping it. */
export function reportFailure(message: string): void {
  console.error(message);
  process.exitCode = 1;
}

/** For a command that adds something, and so may be the first to use the store. */
export function withNewOrExisting(config: Config, work: (taskbay: Taskbay) => Promise<void>): Promise<void> {
  return withTaskbay(config, work, { create: true });
}

/** Fails where there is no store, unless `options` says otherwise. */
export async function withTaskbay(
  config: Config,
  work: (taskbay: Taskbay) => Promise<void>,
  options?: OpenOptions,
): Promise<void> {
  const taskbay = await openMigrated(config, options);
  if (taskbay.migrated.length === schema.migrations.length)
    console.error(
      `Note: there was no store in ${describeDatabase(config)}, so a new, empty one was created.`,
    );
  await work(taskbay).finally(taskbay.close);
}
