import { execFileSync } from "node:child_process";
import { afterAll, beforeAll } from "vitest";
import { commandLineActorOf } from "@/lib/access";
import { localAdministratorOf } from "@/lib/access/organizations";
import { connectAgent } from "@/lib/agents";
import { openTaskbay } from "@/lib/operations/open";
import { readConfig } from "@/lib/platform/config";
import { db, sql } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { startTask } from "@/lib/tasks";
import { ScriptedAgent } from "./scripted-agent";
import { task as remoteTask } from "./wire";

/** For tests that copy a store with a queued command, and see which of the two would send it. */

export const A2A_VAULT_KEYS = Buffer.alloc(32, 7).toString("base64");
export const configOf = (settings) => readConfig({ A2A_VAULT_KEYS, A2A_LOG_LEVEL: "error", ...settings });
export const shell = (script, ...args) => execFileSync("sh", ["-ec", script, "sh", ...args]);

export const agent = new ScriptedAgent({ streaming: false });
agent.on.send = (call) => call.answer({ task: remoteTask("COMPLETED") });
beforeAll(() => agent.start());
afterAll(() => agent.stop());

export async function opened(settings, work, open = openTaskbay) {
  const taskbay = await open(configOf(settings));
  return work(taskbay).finally(taskbay.close);
}

export async function queueCommand() {
  const admin = await localAdministratorOf(await commandLineActorOf("local"));
  const agentId = (await connectAgent(admin, { cardUrl: agent.cardUrl })).agent.id;
  return startTask(admin, { agentId, parts: [{ text: `Pay ${newId()}` }] });
}

export async function standing() {
  const [row] = await db().query(sql`
    select (select status from task_commands order by id limit 1) as command, (select count(*)::int from restored_tasks) as held,
      (select count(*)::int from security_audit_events where action = 'store.restored') as restores`);
  return row;
}

export const start = (settings) => opened(settings, standing);
export const ORIGINAL = { command: "pending", held: 0, restores: 0 };
export const COPY = { command: "uncertain", held: 1, restores: 1 };
