import { afterAll, beforeAll, expect, test } from "vitest";
import { openWithApprovals } from "@/e2e/support/approvals";
import { QUIET, scratchFiles } from "@/e2e/support/backup";
import { adkPause } from "@/e2e/support/pauses";
import { startReceiver } from "@/e2e/support/receivers";
import { newStore } from "@/e2e/support/store";
import { eventually, QUESTION } from "@/e2e/support/tasks";
import { says, task as remoteTask } from "@/e2e/support/wire";
import { newRequestSchema, openRequest } from "@/lib/approvals";
import { createChannel, listDeliveries, newChannelSchema } from "@/lib/notifications";
import { readConfig } from "@/lib/platform/config";
import { db, sql } from "@/lib/platform/db";
import { keyRing } from "@/lib/platform/key-ring";
import { dismissCommand } from "@/lib/tasks";
import { startWorker } from "@/workers/loops";
import { openTaskbay } from "../open";
import { writeBackup } from "./back-up";
import { restore } from "./restore";

/** The original goes on after its backup and sends all that was waiting. Then the backup is restored. */

const bay = openWithApprovals();
const newFile = scratchFiles();
const POLLED = { streaming: false };
const cases = {};
let receiver, restored;

const sendsTo = ({ agent }) => agent.got("send").length;
const lastCommand = (task, wanted) =>
  eventually(async () => {
    const command = (await task.view()).commands.at(-1);
    expect(command).toMatchObject(wanted);
    return command;
  });
const withheld = (words) => ({ status: "uncertain", error: expect.stringContaining(words) });

/** From now on the agent keeps each message in its history, and stands as `state` says after it. */
function answering(one, state, more) {
  const { agent } = one;
  agent.on.send = (call) => {
    agent.task = remoteTask(state, { ...more, history: [...(agent.task?.history ?? []), call.message] });
    call.answer({ task: agent.task });
  };
  return one;
}

const asking = async () =>
  answering(await bay.answered("INPUT_REQUIRED", POLLED), "INPUT_REQUIRED", { message: QUESTION });

async function byHand() {
  const one = answering(await bay.answered("WORKING", POLLED), "WORKING");
  const request = { taskId: one.task.id, title: "Pay", action: { kind: "send_message", text: "Pay it" } };
  const requester = await bay.reviewer(one.agent, "Requester", "operate");
  return { ...one, approval: await openRequest(requester, newRequestSchema.parse(request)) };
}

beforeAll(async () => {
  const pause = adkPause();
  const making = {
    movedOn: bay.pending(pause).then((one) => answering(one, "WORKING")),
    stillShown: bay.pending(pause).then((one) => answering(one, "INPUT_REQUIRED", pause)),
    mute: bay.pending(pause).then((one) => answering(one, "INPUT_REQUIRED", pause)),
    untouched: bay.pending(pause).then((one) => answering(one, "COMPLETED")),
    byHand: byHand(),
    asked: asking(),
    replied: asking(),
    askedSince: bay.answered("WORKING", POLLED),
    askedAgain: bay.answered("WORKING", POLLED),
    first: bay.connect(POLLED).then((agent) => answering({ agent }, "WORKING")),
  };
  await Promise.all(Object.entries(making).map(async ([name, made]) => (cases[name] = await made)));
  receiver = Object.assign(await startReceiver(), { status: 503 });
  const channel = { name: "Alerts", format: "webhook", url: receiver.url, topics: ["finished"] };
  await createChannel(bay.admin, newChannelSchema.parse(channel));
  await bay.answered("COMPLETED", POLLED);
  await eventually(() => expect(receiver.got).not.toEqual([]));

  await bay.worker.stop();
  const { first, replied, asked, movedOn, stillShown, mute } = cases;
  first.task = await bay.start(first.agent);
  replied.commands = [await replied.task.send("North"), await replied.task.send("South")];
  const file = newFile();
  await writeBackup(file, QUIET);

  receiver.status = 204;
  await asked.task.send("North");
  bay.worker = await startWorker();
  for (const { approval } of [movedOn, stillShown, mute, cases.byHand]) await bay.decide(approval, "approve");
  await eventually(() =>
    expect([first, replied, asked, movedOn, stillShown, mute, cases.byHand].map(sendsTo)).toEqual([
      1, 2, 2, 2, 2, 2, 2,
    ]),
  );
  await bay.worker.stop();
  const A2A_VAULT_KEYS = (await keyRing())[0].bytes.toString("base64");
  await bay.taskbay.close();

  mute.agent.on.get = (call) => call.refuse(-32004);
  const answer = { ...says("unknown", "North"), role: "ROLE_USER" };
  for (const [one, history] of [
    [cases.askedSince, [QUESTION, answer]],
    [cases.askedAgain, [answer, QUESTION]],
  ])
    answering(one, "COMPLETED").agent.task = remoteTask("INPUT_REQUIRED", { message: QUESTION, history });
  bay.config = readConfig({ ...(await newStore()), A2A_VAULT_KEYS, A2A_LOG_LEVEL: "warn" });
  restored = await restore(bay.config, file, QUIET);
  receiver.got.length = 0;
  bay.taskbay = await openTaskbay(bay.config);
  cases.atRestore = await db().query(sql`select status from task_commands where status <> 'succeeded'`);
  bay.worker = await startWorker();
});
afterAll(() => receiver?.close());

test("unsent commands are uncertain, and those that the agent has are found there", async () => {
  const { first, replied, atRestore } = cases;
  expect(restored.uncertain).toBe(3);
  expect(atRestore.map(({ status }) => status)).toEqual(["uncertain", "uncertain", "uncertain"]);
  await replied.task.command("succeeded", replied.commands[0]);
  await first.task.command({ status: "uncertain", lastCheck: { at: expect.any(String) } });
  expect([first, replied].map(sendsTo)).toEqual([1, 2]);
  const facts = await db().query(
    sql`select details_json from security_audit_events where action = 'store.restored'`,
  );
  expect(facts).toEqual([{ detailsJson: { takenAt: restored.takenAt, uncertain: 3 } }]);
});

test("a notification that was waiting is listed as failed, and not sent", async () => {
  const { items } = await listDeliveries(bay.admin, { limit: 10 });
  expect(items).toMatchObject([{ status: "failed", error: expect.stringContaining("may have arrived") }]);
  expect(receiver.got).toEqual([]);
});

test("a request from which the agent has moved on is superseded", async () => {
  await bay.requests(cases.movedOn.task, "superseded");
  expect(sendsTo(cases.movedOn)).toBe(2);
});

test("an expiry sends no refusal to an agent that has had the approval and still shows its pause", async () => {
  await bay.expire(cases.stillShown.approval);
  await lastCommand(cases.stillShown.task, withheld("a message since"));
  expect(sendsTo(cases.stillShown)).toBe(2);
});

test("nor is a question answered again", async () => {
  await cases.asked.task.send("North");
  await lastCommand(cases.asked.task, withheld("a message since"));
  expect(sendsTo(cases.asked)).toBe(2);
});

test("nor one that was both asked and answered after the backup", async () => {
  const { task } = cases.askedSince;
  await task.until("INPUT_REQUIRED");
  await task.send("North");
  await lastCommand(task, withheld("a message since"));
  expect(sendsTo(cases.askedSince)).toBe(1);
});

test("a question that came after the original's last answer gets its own", async () => {
  const { task } = cases.askedAgain;
  await task.until("INPUT_REQUIRED");
  await task.send("South");
  await task.until("COMPLETED");
});

test("a person's request, which has no pause to move on from, is not carried out again", async () => {
  await bay.decide(cases.byHand.approval, "approve");
  await lastCommand(cases.byHand.task, withheld("a message since"));
  expect(sendsTo(cases.byHand)).toBe(2);
});

test("an agent that cannot be asked gets an answer only once a person has looked into it", async () => {
  const { task, approval } = cases.mute;
  await bay.decide(approval, "approve");
  const command = await lastCommand(task, withheld("cannot say"));
  expect(sendsTo(cases.mute)).toBe(2);

  await dismissCommand(bay.admin, command.id);
  await bay.decide(await bay.requests(task, "pending", "approved"), "approve");
  await lastCommand(task, { status: "succeeded" });
  expect(sendsTo(cases.mute)).toBe(3);
});

test("a request that nobody answered is decided as ever", async () => {
  await bay.decide(cases.untouched.approval, "approve");
  await cases.untouched.task.until("COMPLETED");
  expect(sendsTo(cases.untouched)).toBe(2);
});
