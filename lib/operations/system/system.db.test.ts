import { hostname } from "node:os";
import { describe, expect, onTestFinished, test } from "vitest";
import { shiftClock } from "@/e2e/support/clock";
import { drain, HOUR } from "@/e2e/support/drain";
import { idle } from "@/e2e/support/idle";
import { serveLoopback } from "@/e2e/support/loopback";
import { backdate, newMember } from "@/e2e/support/members";
import { extensionPause } from "@/e2e/support/pauses";
import { onPostgres } from "@/e2e/support/store";
import { openWithAgents, refusal } from "@/e2e/support/tasks";
import { task as remoteTask } from "@/e2e/support/wire";
import { createChannel, deleteChannel, listDeliveries } from "@/lib/notifications";
import { db, sql, transaction } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { diskFull } from "@/lib/platform/outage";
import { outboxLoop } from "@/lib/platform/outbox";
import { Worker } from "@/lib/platform/worker";
import { serveProbes } from "@/workers/probes";
import { listFailedJobs, listWorkers, retryJob, startHeartbeat } from ".";
import { metrics } from "./metrics";

const TOKEN = "a-token-for-scraping";
const PAGE = { limit: 50 };
const bay = openWithAgents({
  settings: { A2A_METRICS_TOKEN: TOKEN, A2A_NOTIFY_ATTEMPTS: "1", A2A_LOG_LEVEL: "silent" },
});

const jobs = async (actor = bay.admin) => (await listFailedJobs(actor, PAGE)).items;
const workers = async (actor = bay.admin) => (await listWorkers(actor, PAGE)).items;
const setJob = (which, columns) =>
  db().query(sql`update outbox_messages set ${sql.raw(columns)} where ${which}`);

function parse(text) {
  const lines = text.split("\n").filter((line) => /^\w/.test(line));
  return Object.fromEntries(
    lines.map((line) => line.split(" ")).map(([name, value]) => [name, Number(value)]),
  );
}
const scrape = async () => parse(await (await metrics(TOKEN, `Bearer ${TOKEN}`)).text());

/** A message that no worker has a handler for, so it stays as the test leaves it. */
async function strayMessage(columns, aggregateId = newId()) {
  const id = newId();
  await db().query(sql`
    insert into outbox_messages (id, organization_id, topic, aggregate_type, aggregate_id, subject_id, status)
    values (${id}, ${bay.admin.organizationId}, 'stray', 'stray', ${aggregateId}, ${id}, 'pending')`);
  await setJob(sql`id = ${id}`, columns);
  onTestFinished(() => db().query(sql`delete from outbox_messages where id = ${id}`));
  return id;
}

test("a message that an outage holds up is listed with the reason, and uses up no attempt", async () => {
  const id = await strayMessage("available_at = now()");
  const worker = await new Worker([outboxLoop({ stray: () => Promise.reject(diskFull()) })]).start();
  onTestFinished(() => worker.stop());
  await drain();
  expect(await jobs()).toContainEqual(
    expect.objectContaining({ id, status: "retrying", attempts: 0, error: diskFull().message }),
  );
});

describe("a worker", () => {
  const beat = () => startHeartbeat({ load: () => ({ task_subscriptions: 3 }) }, { servesConsole: false });

  test("is listed while it runs, with its machine and load for the organization `local` alone", async () => {
    const stop = await beat();
    expect(await workers()).toMatchObject([
      { status: "live", host: hostname(), pid: process.pid, load: { task_subscriptions: 3 } },
    ]);
    expect(await workers(await newMember("admin"))).toMatchObject([
      { status: "live", host: null, pid: null, load: null },
    ]);
    expect(await scrape()).toMatchObject({ 'taskbay_workers{status="live"}': 1 });
    await stop();
    expect(await workers()).toEqual([]);
  });

  test("that died shows as silent, and is dropped later", async () => {
    const id = newId();
    await db().query(sql`
      insert into worker_heartbeats (id, host, pid, version, serves_console, load_json, seen_at)
      values (${id}, 'dead', 1, '0.0.1', false, '{}', now() - interval '1 minute')`);
    expect(await workers()).toMatchObject([{ host: "dead", status: "silent" }]);
    expect(await scrape()).toMatchObject({
      'taskbay_workers{status="live"}': 0,
      'taskbay_workers{status="silent"}': 1,
    });
    const rows = async () => (await (await beat())(), await db().query(sql`select from worker_heartbeats`));
    expect(await rows()).toHaveLength(onPostgres ? 1 : 0);
    await backdate("worker_heartbeats", "seen_at", sql`true`, "2 hours");
    expect(await workers()).toEqual([]);
    expect(await rows()).toEqual([]);
  });
});

describe("a retry", () => {
  test("sends a command that never left, once, and is audited", async () => {
    const agent = await bay.connect({ streaming: false });
    await agent.stop();
    const task = await bay.start(agent);
    await drain();
    // Only a retry can run it from now on.
    await setJob(
      sql`aggregate_id = ${task.id} and topic = 'task.send'`,
      "available_at = now() + interval '1 day'",
    );
    await drain();
    const [job] = await jobs();
    expect(Date.parse(job.nextAttemptAt)).toBeGreaterThan(Date.now() + HOUR);
    expect(job).toMatchObject({ topic: "task.send", status: "retrying", taskId: task.id });
    expect(job.error).toContain("Could not connect");

    const outsider = await newMember("admin");
    expect(await jobs(outsider)).toEqual([]);
    expect(await refusal(retryJob(outsider, job.id))).toBe("not_found");

    await agent.start();
    await retryJob(bay.admin, job.id);
    const call = await agent.next("send");
    expect(await refusal(retryJob(bay.admin, job.id))).toBe("job_settled");
    call.answer({ task: remoteTask("COMPLETED") });
    await task.command("succeeded");
    await drain();
    expect(await jobs()).toEqual([]);
    expect(await refusal(retryJob(bay.admin, job.id))).toBe("job_settled");
    expect(agent.got("send")).toHaveLength(1);
    expect(
      await db().query(sql`select from security_audit_events where action = 'job.retried'`),
    ).toHaveLength(1);
  });

  test("does not send again a command whose job broke after it went out", async () => {
    const { agent, task, call } = await bay.sent({ streaming: false });
    const ofTask = sql`aggregate_id = ${task.id} and topic = 'task.send'`;
    await setJob(
      ofTask,
      "status = 'pending', lease_owner = null, lease_until = null, last_error = 'Broke', available_at = now() + interval '1 day'",
    );
    await retryJob(bay.admin, (await jobs())[0].id);
    await task.command("uncertain");
    call.drop();
    expect(agent.got("send")).toHaveLength(1);
    expect(await scrape()).toMatchObject({ taskbay_commands_uncertain: 1, taskbay_commands_failed: 0 });
  });

  test("of a delivery is the one that its own page offers", async () => {
    let status = 400;
    const receiver = await serveLoopback((_, response) => response.writeHead(status).end());
    const input = { name: "Hook", format: "webhook", url: receiver.origin, topics: ["finished"] };
    const channel = await createChannel(bay.admin, { ...input, agentId: null, withTitles: false });
    onTestFinished(() => deleteChannel(bay.admin, channel.id).then(receiver.close));
    await bay.answered("COMPLETED");
    await drain();
    expect(await jobs()).toMatchObject([{ topic: "notification.webhook", status: "failed" }]);
    expect(await scrape()).toMatchObject({ 'taskbay_jobs_troubled{status="failed"}': 1 });
    const [{ id }] = (await listDeliveries(bay.admin, PAGE)).items;

    status = 200;
    await retryJob(bay.admin, id);
    await drain();
    expect(await jobs()).toEqual([]);
    expect((await listDeliveries(bay.admin, PAGE)).items).toEqual([]);
    expect(receiver.seen.requests).toHaveLength(2);
  });

  test("runs a job of another queue", async () => {
    const agent = await bay.connect();
    await db().query(sql`
      update agents set last_error = 'Broke', lease_owner = null, lease_until = null,
        available_at = now() + interval '1 day'
      where id = ${agent.id}`);
    expect(await jobs()).toMatchObject([{ topic: "agent.check_card", agentId: agent.id, error: "Broke" }]);
    await retryJob(bay.admin, agent.id);
    await drain();
    expect(await jobs()).toEqual([]);
  });

  test("runs one of the jobs that are keyed by their organization, and not the others", async () => {
    const { organizationId } = await newMember("admin");
    const admin = await newMember("admin", organizationId);
    for (const [table, more] of Object.entries({
      collection_jobs: ["", ""],
      retention_policies: [", days", ", 30"],
    }))
      await db().query(sql`
        insert into ${sql.table(table)} (id, last_error, available_at ${sql.raw(more[0])})
        values (${organizationId}, 'Broke', now() + interval '1 day' ${sql.raw(more[1])})`);
    const first = await listFailedJobs(admin, { limit: 1 });
    const second = await listFailedJobs(admin, { limit: 1, cursor: first.next });
    await retryJob(admin, first.items[0].id);
    await drain();
    expect(await jobs(admin)).toEqual(second.items);
    await retryJob(admin, second.items[0].id);
    await drain();
    expect(await jobs(admin)).toEqual([]);
  });

  test.each(["nonsense", newId()])("of no job is not found", async (id) => {
    expect(await refusal(retryJob(bay.admin, id))).toBe("not_found");
  });
});

describe("metrics", () => {
  test("count streams and waiting approvals, and name nothing", async () => {
    const before = await scrape();
    await bay.answered("WORKING", { name: "Payroll desk" });
    const { agent, call } = await bay.sent({ streaming: false }, { text: "Merger plans" });
    call.answer({ task: (agent.task = remoteTask("INPUT_REQUIRED", extensionPause())) });
    await drain();
    expect(await scrape()).toMatchObject({
      taskbay_streams_open: before.taskbay_streams_open + 1,
      taskbay_tasks_open: before.taskbay_tasks_open + 2,
      taskbay_approvals_open: 1,
    });
    expect(before.taskbay_approval_oldest_age_seconds).toBe(0);
    expect((await scrape()).taskbay_approval_oldest_age_seconds).toBeGreaterThan(0);
    expect(Object.keys(before)).toContain("process_resident_memory_bytes");
    expect(Object.keys(await scrape()).join()).not.toMatch(/Payroll|Merger|Refund/);
  });

  test("take for lag only what waits for a worker, and see a lease that nobody took over", async () => {
    const lane = newId();
    const head = await strayMessage("status = 'processing', lease_until = now() + interval '1 day'", lane);
    await strayMessage("available_at = now() - interval '5 hours'", lane);
    expect((await scrape()).taskbay_outbox_lag_seconds).toBeLessThan(3600);

    await setJob(sql`id = ${head}`, "lease_until = now() - interval '2 hours'");
    const figures = await scrape();
    expect(Math.floor(figures.taskbay_outbox_lag_seconds / 3600)).toBe(2);
    expect(figures['taskbay_leases_overdue{queue="outbox_messages"}']).toBe(1);
  });
});

describe("a worker's probes", () => {
  async function probing(config = bay.config) {
    const probes = await serveProbes(config, 0, "127.0.0.1");
    onTestFinished(probes.close);
    const get = (path, authorization = "", method = "GET") =>
      fetch(`http://127.0.0.1:${probes.port}${path}`, { method, headers: { authorization } });
    return { ...probes, get, status: async (...args) => (await get(...args)).status };
  }

  test("say that it lives before it is ready, and give metrics for the token alone", async () => {
    const { status, setReady } = await probing();
    expect([await status("/api/health/live"), await status("/api/health")]).toEqual([200, 503]);
    setReady(true);
    expect([
      await status("/api/health?a=b"),
      await status("/"),
      await status("/api/health", "", "POST"),
    ]).toEqual([200, 404, 405]);
    for (const wrong of ["", "Bearer", TOKEN, `Bearer ${TOKEN}x`, `Basic ${TOKEN}`])
      expect(await status("/api/metrics", wrong)).toBe(401);
    expect(await status("/api/metrics", `bearer  ${TOKEN}`)).toBe(200);
    expect(await (await probing({ metricsToken: null })).status("/api/metrics", "Bearer null")).toBe(404);
  });

  // PGlite has one connection, so an open transaction is a database that hangs.
  test.runIf(!onPostgres)("answer while the database hangs, and recover", async () => {
    const { get, status, setReady } = await probing();
    setReady(true);
    const [live, ready, scraped] = await transaction(async () => {
      const answers = Promise.all([
        status("/api/health/live"),
        status("/api/health"),
        get("/api/metrics", `Bearer ${TOKEN}`),
      ]);
      // Not `moveClock`, whose drain would wait for the database too.
      await idle();
      await shiftClock(bay.config.statementMs);
      await idle();
      return answers;
    });
    const figures = parse(await scraped.text());
    expect([live, ready, figures.taskbay_database_up]).toEqual([200, 503, 0]);
    expect(figures).not.toHaveProperty("taskbay_outbox_lag_seconds");
    await drain();
    expect(await status("/api/health")).toBe(200);
  });
});
