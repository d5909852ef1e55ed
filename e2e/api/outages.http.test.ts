import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../support/command";
import { runDesk } from "../support/desk";
import { expectProblem } from "../support/http";
import { execute, startPostgres } from "../support/postgres";
import { ScriptedAgent } from "../support/scripted-agent";
import { newStore } from "../support/store";
import { chunk, status, task } from "../support/wire";

async function serveWith(settings, agent) {
  const [server] = await Promise.all([startServer(settings), agent.start()]);
  onTestFinished(() => Promise.all([server.crash(), agent.stop()]));
  const agentId = (await server.api("POST", "/agents", { cardUrl: agent.cardUrl })).body.id;
  return Object.assign(server, {
    start: (text) => server.api("POST", "/tasks", { agentId, parts: [{ text }] }),
    titles: async () => (await server.api("GET", "/tasks")).body.items?.map(({ title }) => title),
    read: async ({ body }) => (await server.api("GET", `/tasks/${body.task.id}`)).body,
  });
}

test("while the database is down all get a 503, and what agents say meanwhile is kept", async () => {
  const cluster = await startPostgres();
  onTestFinished(cluster.stop);
  await execute(`${cluster.url}/postgres`, "create database taskbay");
  const agent = new ScriptedAgent();
  const settings = { ...(await newStore({ empty: true })), A2A_DATABASE_URL: `${cluster.url}/taskbay` };
  const server = await serveWith({ ...settings, A2A_LEASE_SECONDS: "600" }, agent);
  const streaming = await server.start("Streaming");
  const stream = (await agent.next("send")).stream({ task: task("WORKING") }, chunk("a"));
  await expect.poll(async () => (await server.read(streaming)).artifacts).toHaveLength(1);
  const unanswered = await server.start("Unanswered");
  const send = await agent.next("send");

  await cluster.halt();
  stream.stream(chunk("b"), chunk("c"), status("COMPLETED")).end();
  send.stream({ task: task("COMPLETED", { id: "t2" }) }).end();
  const refused = await server.start("Refused");
  expectProblem(refused, 503, "unavailable");
  expect(refused.body.detail).toContain("cannot reach its database");
  expect(refused.headers.get("retry-after")).toBe("3");
  const page = await server.fetch("/inbox", { headers: { accept: "text/html" } });
  expect([page.status, page.headers.get("refresh")]).toEqual([503, "3"]);
  expect(await page.text()).toContain("<p>Taskbay cannot reach its database.");
  await expect(server.fetch("/inbox", { headers: { rsc: "1" } })).rejects.toThrow("fetch failed");
  expect((await fetch(`${server.url}/api/health`)).status).toBe(503);
  expect((await fetch(`${server.url}/api/health/live`)).status).toBe(200);

  await cluster.resume();
  const done = { state: "TASK_STATE_COMPLETED", commands: [{ status: "succeeded" }] };
  await expect.poll(() => server.read(unanswered)).toMatchObject(done);
  await expect
    .poll(() => server.read(streaming))
    .toMatchObject({ ...done, artifacts: [{ parts: [{ text: "abc" }] }] });
  expect(await server.titles()).toEqual(["Unanswered", "Streaming"]);
  expect(agent.calls.map(({ method }) => method)).toEqual(["send", "send"]);
  expect(server.output.stderr).not.toContain('"level":50');
});

test("with the disk full a new task gets a 503 and leaves nothing, and work goes on once there is room", async ({
  skip,
}) => {
  const disk = mkdtempSync(path.join(tmpdir(), "taskbay-disk-"));
  onTestFinished(() => (spawnSync("umount", ["-l", disk]), rmSync(disk, { recursive: true })));
  skip(
    spawnSync("mount", ["-t", "tmpfs", "-o", "size=160m", "tmpfs", disk]).status !== 0,
    "It takes the right to mount.",
  );
  const agent = runDesk(new ScriptedAgent());
  const server = await serveWith({ A2A_DATA_DIR: disk }, agent);
  const before = await server.start("Finish before");
  await expect.poll(() => server.read(before)).toMatchObject({ state: "TASK_STATE_COMPLETED" });
  const objects = () => readdirSync(path.join(disk, "objects"), { recursive: true });
  const stored = objects();

  const filler = path.join(disk, "filler");
  expect(() => writeFileSync(filler, Buffer.alloc(160 << 20))).toThrow("ENOSPC");
  const refused = await server.start("Finish during");
  expectProblem(refused, 503, "unavailable");
  expect(refused.body.detail).toContain("storage is full");
  expect(objects()).toEqual(stored);

  rmSync(filler);
  await expect.poll(server.titles).toEqual(["Finish before"]);
  const after = await server.start("Finish after");
  await expect.poll(() => server.read(after)).toMatchObject({ state: "TASK_STATE_COMPLETED" });
  expect(agent.got("send")).toHaveLength(2);
});
