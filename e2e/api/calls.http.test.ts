import { createRemoteJWKSet, jwtVerify } from "jose";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { addCaller } from "../support/callers";
import { runTaskbay, startServer } from "../support/command";
import { expectProblem, rawRequest } from "../support/http";
import { execute } from "../support/postgres";
import { newStore } from "../support/store";

const REFUND = { tool: "refund", args: { order: "A-1042", amount: 900 } };
const METRICS_TOKEN = "a-token-for-the-metrics-of-this-test";

let settings, one, other;
beforeAll(async () => {
  settings = { ...(await newStore()), A2A_METRICS_TOKEN: METRICS_TOKEN };
  one = await startServer(settings);
  other = await startServer(settings, ["--no-worker"]);
});
afterAll(() => Promise.all([one?.crash(), other?.crash()]));

const askAt = (server, { token }, call) =>
  server.api("POST", "/calls", { ...REFUND, ...call }, { authorization: `Bearer ${token}` });

async function untilWaiting(server, count) {
  const scrape = async () =>
    (await server.fetch("/api/metrics", { headers: { authorization: `Bearer ${METRICS_TOKEN}` } })).text();
  await expect.poll(scrape).toContain(`\ntaskbay_callers_waiting ${count}\n`);
}

test("more callers wait in two processes than they have connections, and one of them gets the approval", async () => {
  const caller = await addCaller(one);
  const answers = [one, other].flatMap((server) =>
    Array.from({ length: 30 }, () => askAt(server, caller, { key: "k", waitSeconds: 60 })),
  );
  await Promise.all([untilWaiting(one, 30), untilWaiting(other, 30)]);
  const calls = await caller.calls();
  expect(calls).toMatchObject([{ status: "pending", callerWaits: true }]);
  await caller.decide(calls[0].approvalId, "edit", { amount: 90 });

  const bodies = (await Promise.all(answers)).map(({ body }) => body);
  const [allowed, ...more] = bodies.filter(({ status }) => status !== "spent");
  expect([allowed, more]).toMatchObject([{ status: "allowed", args: { amount: 90 } }, []]);
  const keys = createRemoteJWKSet(new URL("/.well-known/jwks.json", other.url));
  expect((await jwtVerify(allowed.receipt, keys, { audience: caller.agent.id })).payload.jti).toBe(
    allowed.id,
  );
});

test("a decision in one process is signalled to the others", async () => {
  const caller = await addCaller(one);
  const { approvalId } = (await caller.ask(REFUND)).body;
  const answer = askAt(other, caller, { waitSeconds: 60 });
  await untilWaiting(other, 1);
  await caller.decide(approvalId, "reject");
  // The poll gives up before the wait would end by itself.
  await untilWaiting(other, 0);
  expect((await answer).body).toMatchObject({ status: "denied", reason: "Because." });
});

test("an approval is not handed to a connection that has closed", async () => {
  const [caller, connection] = [await addCaller(one), new AbortController()];
  const { approvalId } = (await caller.ask(REFUND)).body;
  const body = JSON.stringify({ ...REFUND, waitSeconds: 60 });
  const headers = { authorization: `Bearer ${caller.token}` };
  one.fetch("/api/v1/calls", { method: "POST", body, headers, signal: connection.signal }).catch(() => null);
  await untilWaiting(one, 1);
  connection.abort();
  await untilWaiting(one, 0);
  await caller.decide(approvalId, "approve");
  expect(await caller.calls()).toMatchObject([{ verdict: "approved" }]);
  expect((await caller.ask(REFUND)).body.status).toBe("allowed");
});

test("a process that stops tells its callers to ask again", async () => {
  const [caller, leaving] = [await addCaller(one), await startServer(settings, ["--no-worker"])];
  onTestFinished(leaving.crash);
  const answer = askAt(leaving, caller, { waitSeconds: 60 });
  await untilWaiting(leaving, 1);
  expect([await leaving.stop(), (await answer).body.status]).toEqual([0, "pending"]);
});

test("calls that a rule decides share transactions", async () => {
  const caller = await addCaller(one);
  await caller.policy({ effect: "approve", tool: "refund" });
  const answers = await Promise.all(Array.from({ length: 100 }, () => caller.ask(REFUND)));
  expect(new Set(answers.map(({ body }) => body.status))).toEqual(new Set(["allowed"]));
  const counted = `select count(*)::int as calls, count(distinct xmin::text)::int as commits from calls where agent_id = '${caller.agent.id}'`;
  const [{ calls, commits }] = (await execute(settings.A2A_DATABASE_URL, counted)).rows;
  expect([calls, commits < calls]).toEqual([100, true]);
});

test("a running server signs with the new key after a rotation", async () => {
  const caller = await addCaller(one);
  await caller.policy({ effect: "approve", tool: "refund" });
  const before = (await caller.ask(REFUND)).body.receipt;
  const { stdout } = await runTaskbay(["receipts", "rotate-key"], settings);
  const after = (await caller.ask(REFUND)).body.receipt;
  const keys = createRemoteJWKSet(new URL("/.well-known/jwks.json", one.url));
  const kids = await Promise.all(
    [before, after].map(async (receipt) => (await jwtVerify(receipt, keys)).protectedHeader.kid),
  );
  expect(kids.map((kid) => stdout.includes(kid))).toEqual([false, true]);
});

test.each([
  ['{"tool": "refund", "args": {"amount": 9000, "amount": 1}}', 400, "invalid_request"],
  ['{"tool": "refund", "args": {"amount": 9007199254740993}}', 400, "invalid_request"],
  ['{"tool": "refund", "args": [1]}', 400, "invalid_request"],
  ['{"tool": "refund", "arguments": {}}', 400, "invalid_request"],
  ['{"tool": "refund", "args": {}, "waitSeconds": 61}', 400, "invalid_request"],
  [JSON.stringify({ tool: "refund", args: { file: "x".repeat(5 * 2 ** 20) } }), 413, "too_large"],
])("the bad call number %# is refused, and stores nothing", async (body, status, code) => {
  const caller = await addCaller(one);
  const headers = { authorization: `Bearer ${caller.token}` };
  expectProblem(await rawRequest(one, "POST", "/api/v1/calls", { headers, body }), status, code);
  expect(await caller.calls()).toEqual([]);
});
