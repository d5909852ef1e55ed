import { createReadStream, existsSync, mkdirSync, readdirSync } from "node:fs";
import path from "node:path";
import { Command } from "commander";
import { expect, test, vi } from "vitest";
import { addAuditCommands } from "@/cli/audit-commands";
import { addDataCommands } from "@/cli/data-commands";
import { addPeopleCommands } from "@/cli/people-commands";
import { commandLineActorOf } from "@/lib/access";
import * as audit from "@/lib/operations/audit";
import { openTaskbay } from "@/lib/operations/open";
import { readConfig } from "@/lib/platform/config";
import { db, sql } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { putObject } from "@/lib/platform/objects";
import { listIn, readArchive } from "../support/archive";
import { newStore } from "../support/store";

/** In this process, which costs far less than starting the command. Returns what it printed. */
async function run(...args) {
  const print = vi
    .spyOn(console, "log")
    .mockImplementation(() => {})
    .mockClear();
  const program = new Command().exitOverride().configureOutput({ writeErr() {} });
  addAuditCommands(program);
  addDataCommands(program);
  addPeopleCommands(program);
  await program.parseAsync(args, { from: "user" });
  return print.mock.calls.join("\n");
}

test("the commands export, count, redact and remove files with no worker behind them", async () => {
  const settings = await newStore();
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(name, value);
  const config = readConfig(settings);
  const taskbay = await openTaskbay(config);
  const { organizationId } = await commandLineActorOf("local");
  const [agentId, old, young] = [newId(), newId(), newId()];
  await db().query(sql`insert into agents (id, organization_id, card_url, source, display_name)
    values (${agentId}, ${organizationId}, 'https://agent.example', 'managed', 'Reports')`);
  await db()
    .query(sql`insert into tasks (id, organization_id, agent_id, tenant, projection_version, title, terminal_at)
    select id, ${organizationId}, ${agentId}, '', 2, 'Report', now() - days * interval '1 day'
    from unnest(${[old, young]}::uuid[], '{40,20}'::int[]) given (id, days)`);
  const digest = await putObject(organizationId, Buffer.from("The report"));
  await db().query(sql`insert into task_objects values (${young}, ${digest}, ${organizationId})`);
  await taskbay.close();

  await expect(run("retention", "set", "--days", "0")).rejects.toThrow("from 1 to 36500");
  expect(await run("retention", "set", "--days", "30 days", "--dry-run")).toContain("Tasks: 1.");
  expect(await run("retention", "apply")).toBe("Finished tasks are kept for ever.\nRedacted: 0.");
  await run("retention", "set", "--days", "30");
  expect(await run("retention", "apply")).toContain("Redacted: 1.");

  const output = path.join(settings.A2A_DATA_DIR, "export.tar.gz");
  await expect(run("export", "--task", newId(), "--output", output)).rejects.toThrow("no such task");
  expect(existsSync(output)).toBe(false);
  await expect(run("export", "--output", "-")).rejects.toThrow("must name a file");
  vi.stubEnv("HOME", settings.A2A_DATA_DIR);
  await run("export", "--output=~/export.tar.gz ");
  await expect(run("export", "--output", output)).rejects.toThrow("Cannot create");
  const entries = await readArchive(createReadStream(output));
  expect(listIn(entries, "task-list").map(({ title }) => title)).toEqual(["Report", "Redacted task"]);
  expect(entries.get(`tasks/${young}/originals/${digest}`)).toBe("The report");

  vi.stubEnv("A2A_ARTIFACT_DATA_DIR", path.join(settings.A2A_DATA_DIR, "mistyped"));
  expect(await run("redact", "--task", ` ${young.toUpperCase()}`)).toMatch(
    /Redacted\..*\n.*not in .*mistyped/,
  );
  vi.stubEnv("A2A_ARTIFACT_DATA_DIR", undefined);
  expect(await run("redact", "--task", young)).toContain("already redacted");
  expect(readdirSync(path.join(config.objectDir, organizationId))).toEqual([]);
});

test("an audit export that breaks off leaves no file, and `~` is the home directory", async () => {
  const settings = await newStore();
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(name, value);
  vi.stubEnv("HOME", settings.A2A_DATA_DIR);
  mkdirSync(settings.A2A_DATA_DIR, { recursive: true });
  const output = path.join(settings.A2A_DATA_DIR, "trail.csv");
  async function* chunks() {
    yield "position,time\r\n";
    throw new Error("Connection terminated");
  }
  vi.spyOn(audit, "exportAuditEvents").mockResolvedValueOnce({ chunks: chunks() });

  await expect(run("audit", "export", "--output", output)).rejects.toThrow("Connection terminated");
  expect(existsSync(output)).toBe(false);
  expect(await run("audit", "export", "--output=~/trail.csv")).toBe(`Wrote ${output}.`);
});

test("a person is disabled and enabled by their issuer and subject", async () => {
  for (const [name, value] of Object.entries(await newStore())) vi.stubEnv(name, value);
  const ada = ["--issuer", " https://id.example", "--subject", "ada "];
  await run("member", "add", ...ada, "--name", "Ada", "--role", "viewer");
  expect(await run("user", "disable", ...ada)).toBe("Ada is disabled, in every organization.");
  expect(await run("user", "enable", ...ada)).toBe("Ada can sign in.");
});
