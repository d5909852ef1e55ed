import { expect } from "vitest";
import { localAdministratorOf, commandLineActorOf } from "@/lib/access";
import { connectAgent } from "@/lib/agents";
import { diagnose } from "@/lib/operations/doctor";
import { openTaskbay } from "@/lib/operations/open";
import { readConfig } from "@/lib/platform/config";
import { db, sql } from "@/lib/platform/db";
import { serviceKey } from "@/lib/platform/service-keys";
import { startTask } from "@/lib/tasks";
import { serveCard } from "./loopback";
import { newMember } from "./members";
import { newStore } from "./store";

/** What is not well, by check: "status: message fix". Every run is also searched for its own secrets. */
export async function troubles(settings) {
  const found = {};
  for await (const { check, status, message, fix } of diagnose(settings)) {
    expect(message + fix).not.toContain("hunter2");
    if (status === "ok") continue;
    if (status !== "skipped") expect(fix).toBeTruthy();
    // Neither the machine's free space nor the cluster's fsync is a test's to choose.
    if (check === "disk" || message.startsWith("fsync is off")) continue;
    found[check] = `${found[check] ?? ""}${status}: ${message} ${fix}\n`;
  }
  return found;
}

export const says = (pattern) => expect.stringMatching(pattern);

/** A closed store with an agent, a queued message, a key and a second member. */
export async function storeInUse() {
  const [settings, agent] = [await newStore(), await serveCard()];
  const taskbay = await openTaskbay(readConfig(settings));
  const admin = await localAdministratorOf(await commandLineActorOf("local"));
  const { id: agentId } = (await connectAgent(admin, { cardUrl: agent.cardUrl })).agent;
  await startTask(admin, { agentId, parts: [{ text: "Go" }] });
  // No worker runs here, and that message must not grow old with the test.
  await db().query(sql`update outbox_messages set available_at = now() + interval '1 day'`);
  await serviceKey("test", () => "key");
  await newMember("admin", admin.organizationId);
  await Promise.all([taskbay.close(), agent.close()]);
  return { settings, agent };
}
