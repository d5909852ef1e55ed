import { describe, expect, onTestFinished, test } from "vitest";
import { drain } from "@/e2e/support/drain";
import { openWithAgents, refusal } from "@/e2e/support/tasks";
import { says, status, task as remote } from "@/e2e/support/wire";
import { db, sql } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { cancelTask, sendMessage } from "@/lib/tasks";

const bay = openWithAgents();

async function stored() {
  const tables = ["tasks", "task_commands", "task_events", "outbox_messages", "security_audit_events"];
  const counts = tables.map((table) => db().query(sql`select count(*) from ${sql.table(table)}`));
  return { rows: await Promise.all(counts), objects: bay.objects() };
}

describe("a refused request", () => {
  test("leaves no row and no object", async () => {
    const { agent, task: finished } = await bay.answered("COMPLETED", { streaming: false });
    const { task: paused } = await bay.answered("INPUT_REQUIRED", { streaming: false });
    const { task: unanswered } = await bay.sent({ version: "0.3" }, { key: "taken" });
    const legacy = { id: (await unanswered.view()).agentId };
    const parts = [{ text: "New" }, { raw: Buffer.from("a new file").toString("base64") }];
    await drain();
    const before = await stored();

    const refusals = {
      not_found: () => bay.start({ id: newId() }, { parts }),
      skill_unknown: () => bay.start(agent, { parts, skillId: "none" }),
      tenant_unsupported: () => bay.start(legacy, { parts, tenant: "acme" }),
      context_mismatch: () => bay.start(agent, { parts, inContextOf: paused.id }),
      context_unknown: () => bay.start(legacy, { parts, inContextOf: unanswered.id }),
      idempotency_conflict: () => bay.start(agent, { parts, key: "taken" }),
      task_finished: () => finished.send("", { parts }),
      stale_pause: () => paused.send("", { parts, pauseId: "q0" }),
    };
    for (const [code, request] of Object.entries(refusals)) expect(await refusal(request())).toBe(code);
    expect(await stored()).toEqual(before);
  });

  test("is one whose audit fact cannot be written, too", async () => {
    const agent = await bay.connect();
    const { rows } = await stored();
    await db().query(sql`alter table security_audit_events add constraint broken check (false) not valid`);
    onTestFinished(() => db().query(sql`alter table security_audit_events drop constraint broken`));
    await expect(bay.start(agent)).rejects.toThrow();
    expect((await stored()).rows).toEqual(rows);
  });
});

describe("an idempotency key", () => {
  test("gives many requests at once one task and one message", async () => {
    const agent = await bay.connect();
    const tasks = await Promise.all(Array.from({ length: 8 }, () => bay.start(agent, { key: "at once" })));
    expect(new Set(tasks.map(({ opener }) => opener.id)).size).toBe(1);
    (await agent.next("send")).stream(status("COMPLETED"));
    await tasks[0].until("COMPLETED");
    expect(agent.got("send")).toHaveLength(1);
    expect(await tasks[0].facts()).toEqual(["task.started", "command.succeeded"]);
  });

  test("lets one of two different requests at once through", async () => {
    const agent = await bay.connect();
    const results = await Promise.all(
      ["a", "b"].map((text) => refusal(bay.start(agent, { text, key: "race" }))),
    );
    expect(results.sort()).toEqual(["accepted", "idempotency_conflict"]);
  });

  test("conflicts for another member or another action, but not for another order of keys", async () => {
    const { agent, task } = await bay.sent({}, { key: "mine", parts: [{ data: { a: 1, b: 2 } }] });
    expect((await bay.start(agent, { key: "mine", parts: [{ data: { b: 2, a: 1 } }] })).id).toBe(task.id);
    expect(await refusal(cancelTask(bay.admin, task.id, "mine"))).toBe("idempotency_conflict");

    await cancelTask(bay.admin, task.id, "my cancel");
    const colleague = { ...bay.admin, membershipId: newId() };
    expect(await refusal(cancelTask(colleague, task.id, "my cancel"))).toBe("idempotency_conflict");
  });

  test("gives a reply's first result at the next pause and after the task has finished", async () => {
    const { agent, task } = await bay.answered("INPUT_REQUIRED", { streaming: false });
    const reply = () => sendMessage(bay.admin, task.id, { parts: [{ text: "Yes" }] }, "reply");
    const { id } = await reply();
    const call = await agent.next("send");
    agent.task = remote("INPUT_REQUIRED", { message: says("q2", "Sure?") });
    call.answer({ task: agent.task });
    await task.command("succeeded", { id });
    await task.until({ pauseId: "q2" });
    expect(await reply()).toMatchObject({ id, status: "succeeded" });

    agent.task = remote("COMPLETED");
    await task.until("COMPLETED");
    expect(await reply()).toMatchObject({ id, status: "succeeded" });
    expect(agent.got("send")).toHaveLength(2);
    expect((await task.facts()).slice(2)).toEqual(["task.message_sent", "command.succeeded"]);
  });
});

test("a request with half a surrogate pair is accepted, and shown with U+FFFD", async () => {
  const { task } = await bay.sent({}, { text: "a\ud83db", key: "broken" });
  expect((await task.view()).title).toBe("a\uFFFDb");
});

test("a command whose worker lost its lease in mid-send is uncertain, and is not sent again", async () => {
  const { agent, task } = await bay.sent();
  await db().query(
    sql`update outbox_messages set lease_owner = ${newId()}, lease_until = now() where subject_id = ${task.opener.id}`,
  );
  await task.command("uncertain");
  expect(agent.got("send")).toHaveLength(1);
});
