import { createLocalJWKSet, jwtVerify } from "jose";
import { expect, test } from "vitest";
import { pastTriggers } from "@/e2e/support/approvals";
import { openWithCallers, REFUND } from "@/e2e/support/calls";
import { MINUTE, moveClock } from "@/e2e/support/drain";
import { extensionPause } from "@/e2e/support/pauses";
import { refusal } from "@/e2e/support/tasks";
import { publishedReceiptKeys, rotateReceiptKey } from "@/lib/audit";
import { verifyAuditTrail } from "@/lib/operations/audit";
import { db, sql } from "@/lib/platform/db";
import { sha256 } from "@/lib/platform/ids";
import { getCall } from ".";

const bay = openWithCallers({ settings: { A2A_PUBLIC_URL: "http://127.0.0.1:9" } });
const APPROVE = { name: "Refunds", effect: "approve", tool: "refund" };

async function verified(receipt, { id }) {
  const keys = createLocalJWKSet(await publishedReceiptKeys());
  return (await jwtVerify(receipt, keys, { audience: id, issuer: "http://127.0.0.1:9" })).payload;
}

test("a receipt names the agent, the tool, the digest and the rule, for five minutes", async () => {
  const caller = await bay.caller(APPROVE);
  const { id, receipt } = await caller.ask();
  const argsDigest = sha256('{"amount":900,"order":"A-1042"}');
  expect(await verified(receipt, caller.agent)).toMatchObject({
    jti: id,
    tool: "refund",
    argsDigest,
    rules: ["Refunds"],
    approvedBy: [],
  });
  await moveClock(6 * MINUTE);
  expect(await refusal(verified(receipt, caller.agent))).toBe("ERR_JWT_EXPIRED");
});

test("after an edit it has the digest of the edited arguments, and names the reviewer", async () => {
  const caller = await bay.caller();
  await bay.decideCall(await caller.ask(), "edit", { args: { ...REFUND.args, amount: 90 } });
  expect(await verified((await caller.ask()).receipt, caller.agent)).toMatchObject({
    argsDigest: sha256('{"amount":90,"order":"A-1042"}'),
    approvedBy: [{ membershipId: bay.admin.membershipId, name: bay.admin.name }],
  });
});

test("an A2A agent gets one in the stamp, and the event log does not keep it", async () => {
  const { agent, approval } = await bay.pending(extensionPause());
  await bay.decide(approval, "approve");
  const { receipt } = (await agent.next("send")).message.metadata.approval;
  expect(await verified(receipt, agent)).toMatchObject({
    jti: approval.id,
    tool: null,
    approvedBy: [{ name: bay.admin.name }],
  });
  expect(
    await db().hasRows(sql`select from task_events where strpos(payload_json::text, ${receipt}) > 0`),
  ).toBe(false);
});

test("a rotation keeps earlier receipts valid, and then unpublishes the old key", async () => {
  const caller = await bay.caller(APPROVE);
  const before = await caller.ask();
  const kid = await rotateReceiptKey(bay.admin);
  await verified(before.receipt, caller.agent);
  await moveClock(11 * MINUTE);
  const { keys } = await publishedReceiptKeys();
  expect(keys).toEqual([
    { kid, alg: "ES256", use: "sig", kty: "EC", crv: "P-256", x: expect.any(String), y: expect.any(String) },
  ]);
  await verified((await caller.ask()).receipt, caller.agent);
});

test("arguments that were changed in the database are not handed out, and fail verification", async () => {
  const caller = await bay.caller();
  const call = await caller.ask();
  await bay.decideCall(call, "approve");
  await pastTriggers(sql`
    update revision_contents set action_json = replace(action_json::text, '900', '9000')::json
    where id in (select id from decision_revisions where request_id = ${call.approvalId})`);
  await expect(caller.ask()).rejects.toThrow("not those that were approved");
  expect((await getCall(bay.admin, call.id)).verdict).toBe("approved");
  await expect(verifyAuditTrail(bay.admin)).rejects.toThrow(/arguments of the revision .* were changed/);
});
