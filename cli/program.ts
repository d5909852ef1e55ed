import { setTimeout as sleep } from "node:timers/promises";
import { Command, InvalidArgumentError } from "commander";
import { LOCAL_SLUG } from "@/lib/access";
import type { Config } from "@/lib/platform/config";
import { log } from "@/lib/platform/log";
import { runWorker, type WorkerOptions } from "@/workers/main";
import { checkSchema, migrateDatabase, printMigrations, rebuildProjections } from "./admin";
import { addAuditCommands } from "./audit-commands";
import { addBackupCommands } from "./backup-commands";
import { command } from "./command";
import { addDataCommands } from "./data-commands";
import { addDoctorCommands } from "./doctor-commands";
import { printLink } from "./link-command";
import { addPeopleCommands } from "./people-commands";
import { serve, type ServeOptions } from "./serve";
import { untilOutdated } from "./until-outdated";
import { addVaultCommands } from "./vault-commands";

export const program = new Command("taskbay").description("A self-hosted console for running A2A agents.");

function port(typed: string): number {
  if (/^\s*\d+\s*$/.test(typed) && Number(typed) <= 65_535) return Number(typed);
  throw new InvalidArgumentError("A port is a whole number up to 65535.");
}

/** For handing jobs back and closing the store, after the wait for what is under way. */
const CLOSING_MS = 10_000;

/** Stays up until asked to stop, and then winds down. A second signal ends the process at once. */
async function runUntilSignal({ shutdownMs }: Config, starting: Promise<() => Promise<void>>): Promise<void> {
  // Heard during the start as well: the worker is already sending before the ready line is printed.
  const signaled = new Promise<void>((resolve) => {
    const onSignal = (): void => {
      process.off("SIGINT", onSignal).off("SIGTERM", onSignal);
      resolve();
    };
    process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
  });
  const ending = Promise.race([signaled, starting.then(() => untilOutdated(signaled))]);
  const stopped = Promise.all([starting, ending]).then(([stop]) => stop());
  // A database that hangs would keep the process for ever. Leaving without it is as safe as a crash.
  const overdue = ending.then(async () => {
    await sleep(shutdownMs + CLOSING_MS);
    log.error("could not stop in order, most likely because the database does not answer");
    process.exitCode = 1;
  });
  await Promise.race([stopped, overdue]);
}

command<ServeOptions>(program, "start", "migrate, then serve the console and the API", (config, options) =>
  runUntilSignal(config, serve(config, options)),
)
  .option("--port <n>", "the port to listen on; 0 picks a free one", port, 3000)
  .option("--host <host>", "the address to listen on; without sign-in, a loopback one", "127.0.0.1")
  .option("--demo", "start the sample agents too, and give them their first tasks")
  .option("--no-worker", "leave the background work to `taskbay worker`")
  .option("--local-identity", "serve without sign-in although people have signed in to this store")
  .option("--dev", "compile the console on demand, in a checkout");

command(program, "link", "print the link that opens the console when there is no sign-in", printLink);

command<WorkerOptions>(
  program,
  "worker",
  "run the background work apart from the console (PostgreSQL only)",
  (config, options) =>
    runUntilSignal(
      config,
      runWorker(config, options).then((stop) => (console.log("Taskbay's worker is running."), stop)),
    ),
)
  .option("--port <n>", "serve health and metrics on this port; 0 picks a free one", port)
  .option("--host <host>", "the address to serve them on", "127.0.0.1");

addPeopleCommands(program);
addVaultCommands(program);
addAuditCommands(program);
addBackupCommands(program);
addDataCommands(program);
addDoctorCommands(program);

const projections = program.command("projections").description("views of tasks, derived from their ledgers");
command(projections, "rebuild", "replay every task's ledger", rebuildProjections)
  .option("--org <slug>", "the organization", LOCAL_SLUG)
  .option("--task <id>", "only this task");

const database = program.command("db").description("the database schema");
command(database, "migrate", "apply pending migrations", migrateDatabase);
command(database, "list", "list migrations, applied and pending", printMigrations);
command(database, "check", "exit with 1 unless the schema matches the entities", checkSchema);
