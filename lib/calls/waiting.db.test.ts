import { describe, expect, test } from "vitest";
import { openWithCallers } from "@/e2e/support/calls";
import { drain, HOUR, MINUTE, moveClock, SECOND } from "@/e2e/support/drain";
import { bearer, granted, newMember } from "@/e2e/support/members";
import { refusal } from "@/e2e/support/tasks";
import { createToken, identify, listGrants, newTokenSchema, revokeGrant, revokeToken } from "@/lib/access";
import { updateAgent } from "@/lib/agents";
import { getTask } from "@/lib/tasks";
import { askCall, getCall, listCalls, reportResult, withdrawCall } from ".";

const bay = openWithCallers();
const read = ({ id }) => getCall(bay.admin, id);
const newOperator = () => newMember("operator", bay.admin.organizationId);

/** Opens a call, and has its caller wait. `answer` is what that wait ends in. */
async function waitingCall(caller, options) {
  const call = await caller.ask();
  const answer = caller.ask({ waitSeconds: 60 }, options).catch((error) => error);
  await drain();
  return { call, answer };
}

describe("a caller that waits", () => {
  test.each([
    ["approve", "allowed"],
    ["reject", "denied"],
  ])("is woken by %s", async (outcome, status) => {
    const { call, answer } = await waitingCall(await bay.caller());
    await bay.decideCall(call, outcome);
    await drain();
    expect(await Promise.race([answer, "still waiting"])).toMatchObject({ id: call.id, status });
  });

  test("is told that the call is pending when its time is up", async () => {
    const { call, answer } = await waitingCall(await bay.caller());
    await moveClock(30 * SECOND);
    expect((await read(call)).callerWaits).toBe(true);
    await moveClock(31 * SECOND);
    expect(await answer).toMatchObject({ id: call.id, status: "pending" });
  });

  test("gets nothing once it has hung up, and finds its approval when it comes back", async () => {
    const [caller, connection] = [await bay.caller(), new AbortController()];
    const { call, answer } = await waitingCall(caller, { gone: connection.signal });
    connection.abort();
    await answer;
    await moveClock(10 * SECOND);
    expect((await read(call)).callerWaits).toBe(false);
    await bay.decideCall(call, "approve");
    expect((await caller.ask({}, { gone: connection.signal })).status).toBe("pending");
    expect(await caller.ask()).toMatchObject({ id: call.id, status: "allowed" });
  });

  test.each([
    ["token is revoked", "unauthenticated", (caller) => revokeToken(bay.admin, caller.tokenId)],
    [
      "agent is disabled",
      "agent_disabled",
      ({ agent }) => updateAgent(bay.admin, agent.id, { enabled: false }),
    ],
    [
      "grant is revoked",
      "not_found",
      async ({ agent }) =>
        revokeGrant(bay.admin, (await listGrants(bay.admin, { agentId: agent.id, limit: 1 })).items[0].id),
    ],
  ])("gets no approval after its %s", async (_, code, endAccess) => {
    const { agent } = await bay.caller();
    const caller = await bay.callerOf(agent, await granted(await newOperator(), agent.id, "operate"));
    const { call, answer } = await waitingCall(caller);
    await endAccess(caller);
    await bay.decideCall(call, "approve");
    expect([(await answer).code, (await read(call)).verdict]).toEqual([code, "approved"]);
  });
});

describe("with no key", () => {
  test("an approval lapses after 15 minutes", async () => {
    const caller = await bay.caller();
    const call = await caller.ask();
    await moveClock(10 * MINUTE);
    await bay.decideCall(call, "approve");
    await moveClock(14 * MINUTE);
    expect((await read(call)).verdict).toBe("approved");
    await moveClock(2 * MINUTE);
    expect([(await read(call)).verdict, (await getTask(bay.admin, call.taskId)).state]).toEqual([
      "lapsed",
      "TASK_STATE_CANCELED",
    ]);
    const again = await caller.ask();
    expect([again.status, again.id === call.id]).toEqual(["pending", false]);
  });

  test("a request is withdrawn once its caller has been gone for an hour", async () => {
    const caller = await bay.caller();
    const call = await caller.ask();
    await moveClock(50 * MINUTE);
    await caller.ask();
    await moveClock(50 * MINUTE);
    expect((await bay.requestOf(call)).status).toBe("pending");
    await moveClock(11 * MINUTE);
    expect(await bay.requestOf(call)).toMatchObject({ status: "superseded", lapse: "withdrawn" });
    expect((await caller.ask()).status).toBe("pending");
  });

  test("a rejection answers every retry for 15 minutes, and is shown with a later one", async () => {
    const caller = await bay.caller();
    const call = await caller.ask();
    await bay.decideCall(call, "reject");
    await caller.ask();
    await moveClock(14 * MINUTE);
    expect(await caller.ask()).toMatchObject({ id: call.id, status: "denied", reason: "Because." });
    await moveClock(2 * MINUTE);
    expect(await bay.requestOf(await caller.ask())).toMatchObject({
      status: "pending",
      replacesId: call.approvalId,
    });
  });

  test("an expiry between two polls is told once, and opens no second request", async () => {
    const caller = await bay.caller({ tool: "refund", lifetimeSeconds: 300 });
    const call = await caller.ask();
    await moveClock(6 * MINUTE);
    expect(await caller.ask()).toMatchObject({ id: call.id, status: "denied", verdict: "expired" });
    expect((await caller.ask()).status).toBe("pending");
  });
});

test("with a key, the request and its approval last until the request expires", async () => {
  const caller = await bay.caller();
  const [early, late] = [await caller.ask({ key: "early" }), await caller.ask({ key: "late" })];
  await moveClock(3 * HOUR);
  for (const call of [early, late]) await bay.decideCall(call, "approve");
  await moveClock(20 * HOUR);
  expect((await caller.ask({ key: "early" })).status).toBe("allowed");
  await moveClock(2 * HOUR);
  expect(await caller.ask({ key: "late" })).toMatchObject({ status: "denied", verdict: "lapsed" });
  expect((await getTask(bay.admin, late.taskId)).finishedAt).not.toBeNull();
});

test("the request of a token that was revoked is withdrawn", async () => {
  const caller = await bay.caller();
  const call = await caller.ask({ key: "k" });
  await revokeToken(bay.admin, caller.tokenId);
  await moveClock(16 * MINUTE);
  expect((await bay.requestOf(call)).lapse).toBe("withdrawn");
});

test("a rule spends no key of a caller that has hung up", async () => {
  const caller = await bay.caller({ effect: "approve", tool: "refund" });
  await expect(caller.ask({ key: "k" }, { gone: AbortSignal.abort() })).rejects.toThrow("hung up");
  expect((await caller.ask({ key: "k" })).status).toBe("allowed");
});

describe("access", () => {
  test("a token reads and ends only its own calls, and works nowhere else", async () => {
    const caller = await bay.caller();
    const [call, other] = [await caller.ask(), await bay.callerOf(caller.agent)];
    for (const use of [getCall, withdrawCall, reportResult])
      expect(await refusal(use(other.actor, call.id, { ok: true }))).toBe("not_found");
    expect((await listCalls(other.actor, { limit: 50 })).items).toEqual([]);
    expect(await refusal(identify(bearer(caller.token)))).toBe("forbidden");
    expect(await refusal(bay.decideCall(call, "approve", { by: caller.actor }))).toBe("forbidden");
    expect(await refusal(askCall(bay.admin, { tool: "refund", args: {} }))).toBe("forbidden");
  });

  test("people read calls by their grants, whoever decided them", async () => {
    const caller = await bay.caller({ effect: "approve", tool: "lookup" });
    const { agent } = caller;
    const owner = await granted(await newOperator(), agent.id, "operate", { ownTasksOnly: true });
    for (const one of [caller, await bay.callerOf(agent, owner)])
      for (const tool of ["lookup", "refund"]) await one.ask({ tool });
    const readers = [
      await newOperator(),
      await newMember("admin"),
      owner,
      await granted(await newOperator(), agent.id, "read"),
    ];
    const seen = await Promise.all(readers.map((reader) => listCalls(reader, { limit: 50 })));
    expect(seen.map(({ items }) => items.length)).toEqual([0, 0, 2, 4]);
    expect(await refusal(getCall(owner, seen[3].items.at(-1).id))).toBe("not_found");
  });

  test("a token is made only for a caller that its member may operate, and has no other scope", async () => {
    const { agent } = await bay.caller();
    const make = (member, agentId) =>
      refusal(
        createToken(
          member,
          member.membershipId,
          newTokenSchema.parse({ name: "T", scopes: ["call"], agentId }),
        ),
      );
    expect(await make(await newOperator(), agent.id)).toBe("not_found");
    expect(await make(await bay.reviewer(agent), agent.id)).toBe("forbidden");
    expect(await refusal((await bay.callerOf(await bay.connect())).ask())).toBe("agent_unsupported");
    for (const token of [
      { scopes: ["call"] },
      { scopes: ["call", "decide"], agentId: agent.id },
      { scopes: ["read"], agentId: agent.id },
    ])
      expect(newTokenSchema.safeParse({ name: "T", ...token }).success).toBe(false);
  });
});
