import { readFileSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { openWithApprovals } from "@/e2e/support/approvals";
import { listIn, readArchive } from "@/e2e/support/archive";
import { drain, runUntil } from "@/e2e/support/drain";
import { backdate, granted, newMember, tokenOf } from "@/e2e/support/members";
import { adkPause, refund } from "@/e2e/support/pauses";
import { refusal } from "@/e2e/support/tasks";
import { artifactOf, says, task as remote } from "@/e2e/support/wire";
import { connectAgent } from "@/lib/agents";
import { getApproval } from "@/lib/approvals";
import { addNote } from "@/lib/ownership";
import { db, sql, transaction } from "@/lib/platform/db";
import { migrate } from "@/lib/platform/db/migrate";
import { newId, sha256 } from "@/lib/platform/ids";
import { enqueueUngrouped } from "@/lib/platform/outbox";
import * as tasks from "@/lib/tasks";
import { recordGetTaskSupport } from "@/lib/tasks/following/cursors";
import { ingest } from "@/lib/tasks/ledger/ingest";
import { listAuditEvents, verifyAuditTrail } from "../audit";
import { collectRows } from "../collection/job";
import { exportOrganization, exportTask } from "../export";
import { redactExpired } from "./apply";
import { getRetention, previewRetention, setRetention } from "./policy";
import { redactTask } from "./redact-task";
import { typedDaysSchema } from "./schemas";

const bay = openWithApprovals({ settings: { A2A_PUBLIC_URL: "https://taskbay.example" } });
const POLLED = { streaming: false };
const file = (text, filename = "report.txt") => ({ raw: Buffer.from(text).toString("base64"), filename });
const count = async (rows) => (await db().query(sql`select from ${rows}`)).length;

/** Every table and object that holds the marker, in any letter case. */
async function placesOf(marker) {
  const places = [];
  for (const { name } of await db().query(
    sql`select tablename as name from pg_tables where schemaname = 'public'`,
  ))
    if (await count(sql`${sql.table(name)} r where r::text ilike ${`%${marker}%`}`)) places.push(name);
  if (bay.objects().some((name) => readFileSync(bay.objectPath(name), "utf8").includes(marker)))
    places.push("objects");
  return places.sort();
}
const expectPlaces = (marker, places) =>
  runUntil(async () => expect(await placesOf(marker)).toEqual(places), 20_000);

/** A task that was given `text`, and that its agent completed with these parts. */
async function finished(text, parts = [{ text }]) {
  const { agent, task, call } = await bay.sent(POLLED, { text, key: sha256(text) });
  agent.task = remote("COMPLETED", { history: [call.message], artifacts: [{ artifactId: "out", parts }] });
  call.answer({ task: agent.task });
  await task.until("COMPLETED");
  return { agent, task };
}

describe("redacting a task", () => {
  test("leaves its content in no table and no object, but for what is immutable", async () => {
    const parts = [{ text: "zebra asks" }, file("zebra upload", "zebra.txt")];
    const { agent, task, call } = await bay.sent({ ...POLLED, pushNotifications: true }, { parts });
    const asking = { message: says("q1", "zebra question"), history: [call.message] };
    agent.task = remote("INPUT_REQUIRED", asking);
    call.answer({ task: agent.task });
    (await agent.next("register")).refuse(-32003, "zebra push");
    await task.until("INPUT_REQUIRED");
    const refused = await task.send("zebra reply");
    (await agent.next("send")).refuse(-32005, "zebra error");
    await task.command("failed", refused);

    await bay.moveOn({ agent, task }, "INPUT_REQUIRED", adkPause([refund(40, "okapi")]));
    const approval = await bay.requests(task, "pending");
    await addNote(bay.admin, task.id, "okapi note");
    await bay.decide(approval, "approve");
    const decision = await agent.next("send");
    agent.task = remote("COMPLETED", {
      message: { ...says("zebra-id", "zebra done"), referenceTaskIds: ["zebra-other"] },
      artifacts: [{ artifactId: "out", name: "zebra", parts: [{ data: { zebra: 1 } }, file("zebra file")] }],
    });
    decision.answer({ task: agent.task });
    await task.until("COMPLETED");
    (await agent.next("unregister")).answer({});
    // As a failed poll, look, job and delivery leave them.
    for (const table of ["task_subscriptions", "task_push_registrations"])
      await runUntil(async () => {
        const resting = sql`task_id = ${task.id} and coalesce(lease_until, available_at) is null`;
        expect(
          await db().query(
            sql`update ${sql.table(table)} set last_error = 'zebra' where ${resting} returning 1`,
          ),
        ).toHaveLength(1);
      });
    await db().query(sql`update task_commands set last_check = 'zebra' where id = ${refused.id}`);
    const [{ id: told }] = await db().query(sql`select id from notifications where task_id = ${task.id}`);
    const delivery = {
      topic: "none",
      aggregateType: "delivery",
      subjectId: newId(),
      payload: { notificationIds: [told] },
    };
    await transaction((tx) => enqueueUngrouped(tx, { ...delivery, organizationId: task.organizationId }));
    await db().query(
      sql`update outbox_messages set last_error = 'zebra' where subject_id in (${refused.id}, ${delivery.subjectId})`,
    );
    await expectPlaces("zebra", [
      ...["artifact_projections", "artifact_segments", "message_projections", "objects", "outbox_messages"],
      ...["task_commands", "task_events", "task_projections", "task_push_registrations", "task_references"],
      ...["task_search", "task_subscriptions", "tasks"],
    ]);
    const before = await task.view();
    const objects = await db().query(sql`select digest from task_objects where task_id = ${task.id}`);

    expect(await redactTask(bay.admin, task.id)).toBe(true);
    await expectPlaces("zebra", []);
    expect(await placesOf("okapi")).toEqual(["decision_revisions", "task_notes"]);
    expect(objects.length).toBeGreaterThan(3);
    await runUntil(() => expect(objects.filter(({ digest }) => bay.objects().includes(digest))).toEqual([]));

    expect(await task.view()).toMatchObject({
      title: "Redacted task",
      redactedAt: expect.any(String),
      state: before.state,
      finishedAt: before.finishedAt,
      messages: [],
      artifacts: [],
      files: [],
      warnings: [],
      trouble: null,
      commands: [
        { status: "succeeded" },
        { status: "failed", resolution: "dismissed" },
        { status: "succeeded" },
      ],
    });
    expect(await task.events()).toEqual([]);
    expect(await getApproval(bay.admin, approval.id)).toMatchObject({
      status: "approved",
      action: approval.action,
    });
    await verifyAuditTrail(bay.admin);
    const ways = [
      task.send("More"),
      tasks.resendCommand(bay.admin, refused.id),
      tasks.checkCommand(bay.admin, refused.id),
      tasks.downloadFile(bay.admin, task.id, before.files[0].digest),
      tasks.rebuildTask(bay.admin, task.id),
    ];
    expect((await Promise.all(ways.map(refusal))).join(" ")).toBe(
      "task_finished task_redacted command_settled not_found task_redacted",
    );
    expect(await redactTask(bay.admin, task.id)).toBe(false);
    expect((await task.facts()).filter((action) => action === "task.redacted")).toHaveLength(1);
  });

  test("keeps a file that another task has too, and nothing brings the rest back", async () => {
    const { agent, task } = await finished("lemur", [file("shared logo"), file("lemur file")]);
    const other = await finished("Other", [file("shared logo")]);
    await redactTask(bay.admin, task.id);

    const late = await task.observation(artifactOf([file("lemur late")]));
    expect(await ingest(late)).toMatchObject({
      changed: false,
      projection: { state: "TASK_STATE_COMPLETED" },
    });
    expect(await tasks.trackTask(bay.admin, agent.id, { remoteTaskId: "t1" })).toEqual({
      id: task.id,
      created: false,
    });
    for await (const { refusal } of tasks.rebuildAll(bay.admin)) expect(refusal).toBeNull();
    await expectPlaces("lemur", []);
    expect(String((await tasks.downloadFile(bay.admin, other.task.id, sha256("shared logo"))).bytes)).toBe(
      "shared logo",
    );

    // A retry of the request that started it gets its first answer.
    expect((await bay.start(agent, { text: "lemur", key: sha256("lemur") })).id).toBe(task.id);
    expect([agent.got("send").length, await placesOf("lemur")]).toEqual([1, []]);
    await expect(
      db().query(sql`update tasks set version = version + 1, redacted_at = null where id = ${task.id}`),
    ).rejects.toThrow("never");
    await expect(db().query(sql`delete from task_events where task_id = ${other.task.id}`)).rejects.toThrow(
      "append-only",
    );
  });

  test("waits for the task and its commands to end, and knows the agent's copy even without its ID", async () => {
    const { agent, task, call } = await bay.sent(POLLED, { text: "quokka" });
    expect(await refusal(redactTask(bay.admin, task.id))).toBe("task_open");
    await tasks.abandonTask(bay.admin, task.id);
    await expect(redactTask(bay.admin, task.id)).rejects.toThrow("still on its way");
    call.drop();
    await task.command("uncertain");
    await redactTask(bay.admin, task.id);

    agent.task = remote("WORKING", { history: [call.message] });
    expect(await tasks.trackTask(bay.admin, agent.id, { remoteTaskId: "t1" })).toEqual({
      id: task.id,
      created: false,
    });
    await task.command({ status: "uncertain", resolution: "dismissed" });
    await expectPlaces("quokka", []);
  });

  test("does not lift the hold that an abandoned approval leaves on its conversation", async () => {
    const { agent, task, approval } = await bay.pending(adkPause());
    await tasks.abandonTask(bay.admin, task.id);
    await redactTask(bay.admin, task.id);
    expect(await getApproval(bay.admin, approval.id)).toMatchObject({
      status: "superseded",
      lapse: "task_abandoned",
    });
    expect(await refusal(bay.start(agent, { inContextOf: task.id }))).toBe("task_held");
  });
});

describe("retention", () => {
  test.each([
    ["90", 90],
    [" 90 Days ", 90],
    ["1d", 1],
    ...["0", "1.5", "-3", "3 months", "1e3", "", "99999"].map((typed) => [typed, undefined]),
  ])("reads %j as %s days", (typed, days) => expect(typedDaysSchema.safeParse(typed).data).toBe(days));

  test("removes what its dry run counted, over several batches, and nothing else", async () => {
    const [old, young] = [await finished("ibex", [file("ibex file")]), await finished("Young")];
    const open = await bay.answered("WORKING", POLLED);
    const stranger = await newMember("admin");
    await db().query(sql`update tasks set version = version + 1, created_at = now() - interval '1 year',
      terminal_at = terminal_at - case id when ${old.task.id} then 31 else 29 end * interval '1 day'
      where id in (${old.task.id}, ${young.task.id}, ${open.task.id})`);
    await db()
      .query(sql`insert into tasks (id, organization_id, agent_id, tenant, projection_version, title, terminal_at)
      select gen_random_uuid(), ${old.task.organizationId}, ${old.agent.id}, '', 2, 'ibex', now() - interval '1 year'
      from generate_series(1, 210)`);

    const { eventCount: events } = await old.task.view();
    expect(await previewRetention(bay.admin, 30)).toMatchObject({
      tasks: 211,
      events,
      files: 1,
      fileBytes: 9,
    });
    expect(await previewRetention(bay.admin)).toMatchObject({ days: null, finishedBefore: null, tasks: 0 });
    await setRetention(stranger, { days: 1 });
    expect([await redactExpired(bay.admin), await redactExpired(stranger)]).toEqual([0, 0]);

    await setRetention(bay.admin, { days: 30 });
    await expectPlaces("ibex", []);
    expect(await count(sql`security_audit_events where details_json ->> 'retentionDays' = '30'`)).toBe(211);
    for (const { task } of [young, open]) expect((await task.view()).messages).not.toEqual([]);

    await setRetention(bay.admin, { days: null });
    expect(await getRetention(bay.admin)).toEqual({ days: null });
    const { items } = await listAuditEvents(bay.admin, { action: "retention.set", limit: 5 });
    expect(items.map(({ summary }) => summary)).toEqual([
      "set finished tasks to be kept for ever",
      "set finished tasks to be kept for 30 days",
    ]);
  });
});

describe("an export", () => {
  test("of a task has each message and artifact once, and only the objects that its reader may have", async () => {
    const { agent, task, call } = await bay.sent(POLLED);
    agent.task = remote("WORKING", { artifacts: [{ artifactId: "out", parts: [file("the report")] }] });
    call.answer({ task: agent.task });
    const history = Array.from({ length: 210 }, (_, at) => says(`m${at}`, `Step ${at}`));
    await task.until("WORKING");
    await bay.moveOn({ agent, task }, "COMPLETED", { history });
    const view = await task.until("COMPLETED");
    await addNote(bay.admin, task.id, "Checked");

    const viewer = await newMember("viewer", task.organizationId);
    expect(await refusal(exportTask(viewer, task.id))).toBe("not_found");
    const entries = await readArchive(
      (await exportTask(await granted(viewer, agent.id, "read"), task.id)).chunks,
    );
    const within = (list) => listIn(entries, `tasks/${task.id}/${list}`);
    expect(JSON.parse(entries.get("manifest.json"))).toMatchObject({
      format: "taskbay-export",
      version: 1,
      taskId: task.id,
    });
    expect([within("messages"), within("artifacts"), within("events")]).toEqual([
      view.messages,
      view.artifacts,
      await task.events(),
    ]);
    expect([within("notes")[0].body, within("audit")[0].action]).toEqual(["Checked", "task.exported"]);
    expect(entries.get(`tasks/${task.id}/files/${sha256("the report")}`)).toBe("the report");
    expect([...entries.keys()].join()).not.toContain("originals");
    expect([...entries.keys()].at(-1)).toBe("end.json");

    rmSync(bay.objectPath(sha256("the report")));
    const damaged = await readArchive((await exportTask(bay.admin, task.id)).chunks);
    expect(JSON.parse(damaged.get("end.json")).missing).toEqual([
      `tasks/${task.id}/files/${sha256("the report")}`,
    ]);
    expect([...damaged.keys()].join()).toContain("originals");
  });

  test("of an organization has its own records, and no secret", async () => {
    const admin = await newMember("admin");
    const { token } = await tokenOf(admin);
    const credential = { kind: "bearer", token: "narwhal-secret" };
    const theirs = await bay.connect(POLLED);
    const { agent } = await connectAgent(admin, { cardUrl: theirs.cardUrl, credential });
    const { taskId } = await tasks.startTask(admin, { agentId: agent.id, parts: [{ text: "Ours" }] });
    const call = await theirs.next("send");
    call.answer({ task: remote("COMPLETED") });
    await drain();
    expect((await tasks.getTask(admin, taskId)).finishedAt).not.toBeNull();

    const entries = await readArchive((await exportOrganization(admin)).chunks);
    expect(listIn(entries, "task-list")).toMatchObject([{ id: taskId }]);
    expect(listIn(entries, `tasks/${taskId}/messages`)).toMatchObject([{ parts: [{ text: "Ours" }] }]);
    expect([listIn(entries, "agents"), listIn(entries, "members")]).toMatchObject([
      [{ id: agent.id }],
      [{ role: "admin" }],
    ]);
    expect(listIn(entries, "audit").map(({ action }) => action)).toEqual(
      expect.arrayContaining(["agent.credential_set", "organization.exported"]),
    );
    const whole = [...entries.values()].join();
    for (const secret of [credential.token, token, sha256(token), "ciphertext", bay.admin.organizationId])
      expect(whole).not.toContain(secret);
  });
});

test("collection drops spent rows, and none that can still be needed", async () => {
  const [{ task: done }, { task: open }] = [await finished("Done"), await bay.answered("WORKING", POLLED)];
  const { organizationId, userId } = bay.admin;
  for (const { id } of [done, open]) {
    await recordGetTaskSupport(db(), await tasks.readableTask(db(), bay.admin, id), true);
    await db().query(sql`insert into task_push_registrations (id, organization_id, task_id, status, desired)
      values (${id}, ${organizationId}, ${id}, 'deleted', false)`);
  }
  await db().query(sql`
    insert into outbox_messages (id, organization_id, topic, aggregate_type, aggregate_id, subject_id, status, created_at)
    select gen_random_uuid(), ${organizationId}, status || ' ' || days, 'test', ${done.id}, ${done.id}, status,
      now() - days * interval '1 day'
    from unnest('{pending,processed,failed}'::text[]) status, unnest('{0,2,91}'::int[]) days,
      generate_series(1, case when (status, days) = ('processed', 2) then 2100 else 1 end)`);
  await db().query(sql`insert into user_sessions (id, user_id, token_hash, expires_at)
    select gen_random_uuid(), ${userId}, hash, now() + interval '1 hour' from unnest('{live,over}'::text[]) hash`);
  await backdate("user_sessions", "expires_at", sql`token_hash = 'over'`);

  await collectRows();
  const left = async (rows) => (await db().query(sql`${rows} order by 1`)).flatMap(Object.values);
  expect(await left(sql`select topic from outbox_messages where aggregate_type = 'test'`)).toEqual([
    ...["failed 0", "failed 2", "pending 0", "pending 2", "pending 91", "processed 0"],
  ]);
  expect(await left(sql`select token_hash from user_sessions`)).toEqual(["live"]);
  const both = sql`(${done.id}, ${open.id})`;
  expect(await left(sql`select resource_key from sync_cursors where resource_key in ${both}`)).toEqual([
    open.id,
  ]);
  expect(await left(sql`select id from task_push_registrations where id in ${both}`)).toEqual([open.id]);
});

// Last, since it stops the worker. An object that the migration overlooked would be collected.
test("the migration finds the objects that an earlier release's rows name", async () => {
  await finished("Earlier", [file("an earlier file")]);
  await bay.worker.stop();
  const names = () => db().query(sql`select * from task_objects order by task_id, digest`);
  const recorded = await names();
  expect(recorded.map(({ digest }) => digest)).toContain(sha256("an earlier file"));
  await bay.taskbay.database.orm.migrator.down({ to: "Migration0007_Following" });
  expect(await migrate(bay.taskbay.database)).toContain("Migration0008_Retention");
  expect(await names()).toEqual(recorded);
});
