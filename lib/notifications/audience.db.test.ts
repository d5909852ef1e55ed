import { describe, expect, test } from "vitest";
import { drain } from "@/e2e/support/drain";
import { newMember } from "@/e2e/support/members";
import { openWithTeams } from "@/e2e/support/team";
import { openRequest } from "@/lib/approvals";
import { assignTask, goAway, releaseTask } from "@/lib/ownership";
import { db, sql, transaction } from "@/lib/platform/db";
import { wake } from "@/lib/platform/leases";
import { OUTBOX } from "@/lib/platform/outbox";
import { abandonTask, cancelTask, getTask, raise, sendMessage } from "@/lib/tasks";
import { startWorker } from "@/workers/loops";
import { countUnread, listNotifications, markRead, savePreferences } from ".";

const bay = openWithTeams();
async function finished(id) {
  await drain();
  expect((await getTask(bay.admin, id)).finishedAt).not.toBeNull();
}

async function deskWith(...names) {
  const desk = await bay.desk();
  return [desk, ...(await Promise.all(names.map((name) => desk.member(name))))];
}

describe("who is told", () => {
  test("of a question: its owner, else its starter, else everyone who could answer", async () => {
    const [desk, ana, ben, watcher] = await deskWith("Ana", "Ben", "Watcher");
    const reader = await desk.member("Reader", "read");
    await savePreferences(watcher, { watchesUnowned: true });
    const id = await desk.task(ana);
    const questions = async () =>
      (await bay.told(id, ana, ben, watcher, reader)).map(
        (kinds) => kinds.filter((kind) => kind === "task.question").length,
      );
    async function askAgain() {
      const { pauseId } = await getTask(ana, id);
      await sendMessage(ana, id, { parts: [{ text: "Again" }] });
      await drain();
      expect([null, pauseId]).not.toContain((await getTask(ana, id)).pauseId);
    }
    expect(await questions()).toEqual([1, 0, 1, 0]);
    await assignTask(ana, id, ben.membershipId);
    await askAgain();
    expect(await questions()).toEqual([1, 1, 1, 0]);
    await releaseTask(ben, id);
    await goAway(ana, {});
    await askAgain();
    expect(await questions()).toEqual([1, 2, 2, 0]);
  });

  test.each([
    ["Connect", "task.sign_in"],
    ["Drop", "command.uncertain"],
    ["Refuse", "command.failed"],
    ["Finish", "task.finished"],
  ])("of a task that began with %s: its starter, as %s", async (text, kind) => {
    const [desk, ana, ben] = await deskWith("Ana", "Ben");
    expect(await bay.told(await desk.task(ana, text), ana, ben)).toEqual([[kind], []]);
  });

  test("of a request: those who may decide it, and then whoever started the task", async () => {
    const [desk, ana, ben, cy] = await deskWith("Ana", "Ben", "Cy");
    const [reader, outsider] = [
      await desk.member("Reader", "read"),
      await newMember("operator", bay.admin.organizationId),
    ];
    await bay.policy(desk, { starterMayDecide: false });
    const approval = await desk.approval(ana);
    await drain();
    await bay.decide(approval, "delegate", { by: ben, delegateMembershipId: cy.membershipId });
    await drain();
    await bay.decide(approval, "approve", { by: cy });
    await finished(approval.taskId);
    expect(await bay.told(approval.taskId, ana, ben, cy, reader, outsider)).toEqual([
      ["approval.decided", "task.finished"],
      ["approval.requested"],
      ["approval.requested", "approval.delegated"],
      [],
      [],
    ]);
    expect((await listNotifications(ana, { limit: 9 })).items[1]).toMatchObject({
      title: "A request for Desk was approved",
      body: "Decided by Cy.",
      link: `/approvals/${approval.id}`,
      about: "Approve it",
    });
  });

  test.each(["reject", "request_changes", "expire"])("a requester hears the outcome %s", async (outcome) => {
    const [desk, ana, ben] = await deskWith("Ana", "Ben");
    const taskId = await desk.task(bay.admin);
    const request = await openRequest(ana, {
      taskId,
      title: "May I?",
      summary: "",
      action: { kind: "send_message", text: "Go" },
    });
    await drain();
    await (outcome === "expire" ? bay.expire(request) : bay.decide(request, outcome, { by: ben }));
    expect(await bay.told(taskId, ana, ben)).toEqual([["approval.decided"], ["approval.requested"]]);
  });

  test("of a task that stays held after its request has expired: whoever is there to see to it", async () => {
    const [desk, ana, ben] = await deskWith("Ana", "Ben");
    const approval = await desk.approval(ana);
    await goAway(ana, {});
    await bay.expire(approval);
    expect((await bay.told(approval.taskId, ben))[0]).toContain("task.held");
  });

  test("of a request that too few can approve: the administrators too; of one that a rule approves: nobody", async () => {
    const [stuck, automatic] = [await bay.desk(), await bay.desk()];
    await bay.policy(stuck, { teamIds: [(await bay.team()).id] });
    await bay.policy(automatic, { effect: "approve", tool: "*" });
    expect(await bay.told((await stuck.approval(bay.admin)).taskId, bay.admin)).toEqual([
      ["approval.requested"],
    ]);
    const id = await automatic.task(bay.admin, "Approve it");
    await finished(id);
    expect(await bay.told(id, bay.admin)).toEqual([["task.finished"]]);
  });

  test.each([cancelTask, abandonTask])("never the person who acted, as in %o", async (end) => {
    const [desk, ana, ben] = await deskWith("Ana", "Ben");
    const id = await desk.task(ana, "Run");
    await assignTask(ben, id, ben.membershipId);
    await end(ben, id);
    await finished(id);
    expect(await bay.told(id, ana, ben)).toEqual([["task.finished"], []]);

    const taskId = await desk.task(ana);
    await openRequest(ben, {
      taskId,
      title: "May I?",
      summary: "",
      action: { kind: "send_message", text: "Go" },
    });
    await end(ben, taskId);
    await bay.requests({ id: taskId }, "superseded");
    expect(await bay.told(taskId, ben)).toEqual([[]]);
  });
});

describe("a notification", () => {
  test("has its outbox message's ID and nothing of the task's content, and comes once however often that runs", async () => {
    const [desk, ana] = await deskWith("Ana");
    const id = await desk.task(ana, "Plan the merger");
    await drain();
    await transaction((tx) => wake(tx, OUTBOX, sql`topic = 'notification.raise' and subject_id = ${id}`));
    expect(await bay.told(id, ana)).toEqual([["task.question"]]);
    const stored = await db().query(
      sql`select n.*, o.payload_json from notifications n join outbox_messages o using (id) where task_id = ${id}`,
    );
    expect(stored).toHaveLength(1);
    expect(JSON.stringify(stored)).not.toMatch(/merger|region/);
  });

  test("is not raised by a transaction that rolls back", async () => {
    const [desk, ana] = await deskWith("Ana");
    const id = await desk.task(ana, "Run");
    const failing = transaction(async (tx) => {
      await raise(tx, null, { id, organizationId: ana.organizationId }, { kind: "task.overdue" });
      throw new Error("Refused");
    });
    await expect(failing).rejects.toThrow("Refused");
    expect(await bay.told(id, ana)).toEqual([[]]);
  });

  test("has a read mark for each person, and goes out of sight with its task", async () => {
    const [desk, ana, ben] = await deskWith("Ana", "Ben");
    const ids = [];
    for (let count = 0; count < 3; count++) ids.push((await desk.approval(ana)).taskId);
    await drain();
    const [newest, middle] = (await listNotifications(ana, { limit: 9 })).items;
    const unread = () => Promise.all([countUnread(ana), countUnread(ben)]);
    await markRead(ana, { upTo: middle.id, read: true });
    await markRead(ben, { taskId: ids[0], read: true });
    expect(await unread()).toEqual([1, 2]);
    await markRead(ana, { id: middle.id, read: false });
    expect((await listNotifications(ana, { limit: 9, status: "unread" })).items).toMatchObject([
      { id: newest.id },
      { id: middle.id },
    ]);

    await db().query(sql`update access_grants set enabled = false where subject_id = ${ben.membershipId}`);
    expect([
      await listNotifications(ben, { limit: 9 }),
      await countUnread(ben),
      await markRead(ben, { read: true }),
    ]).toEqual([{ items: [], next: null }, 0, 0]);
    for (const statement of [
      "update notification_recipients set membership_id = notification_id",
      "delete from notification_recipients",
    ])
      await expect(db().query(sql.raw(statement))).rejects.toThrow(/cannot be changed|never deleted/);
  });
});

test("a worker that is behind calls nobody to what has been dealt with", async () => {
  const [desk, ana, ben] = await deskWith("Ana", "Ben");
  const taskId = await desk.task(bay.admin, "Run");
  await bay.worker.stop();
  const request = await openRequest(ana, {
    taskId,
    title: "May I?",
    summary: "",
    action: { kind: "send_message", text: "Go" },
  });
  await bay.decide(request, "reject");
  bay.worker = await startWorker();
  expect(await bay.told(taskId, ana, ben)).toEqual([["approval.decided"], []]);
});
