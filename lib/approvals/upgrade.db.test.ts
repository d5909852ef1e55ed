import { expect, test } from "vitest";
import { openWithApprovals } from "@/e2e/support/approvals";
import { mastraPause } from "@/e2e/support/pauses";
import { refusal } from "@/e2e/support/tasks";
import { db, sql, transaction } from "@/lib/platform/db";
import { decisions } from "@/migrations/Migration0014_Decisions";
import { startWorker } from "@/workers/loops";
import { getApproval } from ".";
import { addDecision } from "./add-decision";
import { approveAndSend } from "./answer";
import { lockRequest } from "./find-request";
import { reopen } from "./open-request";

const bay = openWithApprovals();

/** Leaves what 0.1.0 did when a refusal failed: the failed command, and a new request with no sign of the rejection. */
async function failRefusal({ task, approval }) {
  await bay.decide(approval, "reject");
  await transaction(async (tx) => {
    await tx.query(sql`update task_commands set status = 'failed' where approval_id = ${approval.id}`);
    const locked = await lockRequest(tx, bay.admin, approval.id);
    await reopen(tx, locked.task, locked.request);
  });
  return bay.requests(task, "pending", "rejected");
}

const approveUnchecked = ({ id }) =>
  transaction(async (tx) => {
    const { task, request } = await lockRequest(tx, bay.admin, id);
    const vote = { outcome: "approve", rationale: null, voteRevisionId: request.revisionId };
    await approveAndSend(tx, bay.admin, task, request, await addDecision(tx, bay.admin, request, vote));
  });

test("a refusal that 0.1.0 left undelivered is sent, and the request that took its place approves nothing", async () => {
  const both = await Promise.all([bay.pending(mastraPause()), bay.pending(mastraPause())]);
  await bay.worker.stop();
  const [open, approved] = await Promise.all(both.map(failRefusal));
  await approveUnchecked(approved);
  await db().query(sql`delete from outbox_messages where topic = 'task.review'`);
  const { migrator } = bay.taskbay.database.orm;
  await migrator.down({ migrations: [decisions.name] });
  await migrator.up();

  expect(await refusal(bay.decide(open, "approve"))).toBe("approval_closed");
  bay.worker = await startWorker();
  for (const { agent } of both)
    expect((await agent.next("send")).message.parts).toEqual([{ data: { approved: false } }]);
  expect(await getApproval(bay.admin, open.id)).toMatchObject({ status: "superseded", lapse: "turned_down" });
  expect((await getApproval(bay.admin, approved.id)).execution.status).toBe("failed");
});
