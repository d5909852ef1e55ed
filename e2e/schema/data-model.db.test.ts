import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openWithAgents } from "@/e2e/support/tasks";
import { chunk, status, task as remoteTask } from "@/e2e/support/wire";
import { beginAttempt, getMe } from "@/lib/access";
import { listSnapshots, refreshAgent } from "@/lib/agents";
import { listTables, tableNamesOf } from "@/lib/operations/backup/catalogue.sql";
import { db, sql } from "@/lib/platform/db";
import { relatedTasks } from "@/lib/tasks";

const bay = openWithAgents();

test("docs/reference/data-model.md names every table, and no other", async () => {
  const page = readFileSync(new URL("../../docs/reference/data-model.md", import.meta.url), "utf8");
  const tables = tableNamesOf(await listTables(db()));
  const lines = page.split("## Every table")[1].split("\n## ")[0];
  const listed = Array.from(lines.matchAll(/`(\w+)`/g), ([, table]) => table);
  expect(listed.sort()).toEqual(tables.sort());
});

test("the first start makes the organization `local`", async () => {
  expect((await getMe(bay.admin)).organization).toMatchObject({ slug: "local", name: "Local" });
});

test("a login attempt lasts ten minutes", async () => {
  await beginAttempt("state", { next: "/", organization: null });
  const [{ expiresAt, now }] = await db().query(sql`select expires_at, now() from login_attempts`);
  expect((expiresAt - now) / 60_000).toBeCloseTo(10, 0);
});

test("an agent keeps when it was last checked apart from when it last answered", async () => {
  const agent = await bay.connect();
  const [{ fetchedAt, resolvedCardUrl }] = (await listSnapshots(bay.admin, agent.id, { limit: 1 })).items;
  expect(resolvedCardUrl).toBe(agent.cardUrl);
  await agent.stop();
  const { lastHealthyAt, lastDiscoveryAt } = await refreshAgent(bay.admin, agent.id);
  expect([lastHealthyAt, lastDiscoveryAt > fetchedAt]).toEqual([fetchedAt, true]);
});

test("equal remote IDs are another task and another context in another tenant, or at another agent", async () => {
  const [one, other] = [await bay.connect(), await bay.connect()];
  async function finished(agent, tenant, id) {
    const task = await bay.start(agent, { tenant });
    (await agent.next("send")).stream({ task: remoteTask("COMPLETED", { id }) });
    await task.until({ remoteTaskId: id, remoteContextId: "c1", state: "TASK_STATE_COMPLETED" });
    return task;
  }
  const [first, sibling] = [await finished(one, "emea", "t1"), await finished(one, "emea", "t2")];
  await finished(one, "apac", "t1");
  await finished(other, "emea", "t1");
  expect((await relatedTasks(bay.admin, first.id)).sameContext).toMatchObject([{ id: sibling.id }]);
});

/** No view shows these columns, so no other test would miss them. */
const originsOf = ({ id }) =>
  db().query(sql`
    select source, session_id, request_id, projection_version, payload_digest from task_events
    where task_id = ${id} and source <> 'local' order by sequence`);

test("streamed events name their connection, and the first also its command", async () => {
  const { task, call } = await bay.answered("WORKING");
  call.stream(chunk("a"), status("COMPLETED"));
  await task.until("COMPLETED");
  const events = await originsOf(task);
  expect(events[0].sessionId).not.toBeNull();
  const streamed = { source: "stream", sessionId: events[0].sessionId, projectionVersion: 3 };
  expect(events).toMatchObject([task.opener.id, null, null].map((requestId) => ({ ...streamed, requestId })));
  expect(new Set(events.map(({ payloadDigest }) => payloadDigest)).size).toBe(3);
});

test("a plain answer names its command, and leaves the remote ID and the agent's time", async () => {
  const { task, call } = await bay.sent({ streaming: false });
  const timestamp = "2025-03-01T12:00:00.000Z";
  call.answer({ task: remoteTask("COMPLETED", { status: { state: "TASK_STATE_COMPLETED", timestamp } }) });
  await task.until("COMPLETED");
  expect(await originsOf(task)).toMatchObject([
    { source: "command_response", sessionId: null, requestId: task.opener.id },
  ]);
  const stored = await db().query(sql`
    select result_json, remote_updated_at from task_commands c join tasks t on t.id = c.task_id where t.id = ${task.id}`);
  expect(stored).toEqual([{ resultJson: { remoteTaskId: "t1" }, remoteUpdatedAt: new Date(timestamp) }]);
});
