import { expect, onTestFinished, test } from "vitest";
import { HOUR, MINUTE, moveClock } from "@/e2e/support/drain";
import { bearing, startGuardedAgent } from "@/e2e/support/guarded-agent";
import { openInProcess } from "@/e2e/support/in-process";
import { granted, newMember } from "@/e2e/support/members";
import { ScriptedAgent } from "@/e2e/support/scripted-agent";
import { connectAgent, getAgent, refreshAgent, removeCredential, setCredential, updateAgent } from ".";

const context = openInProcess();
const credential = { kind: "bearer", token: "only-taskbay-has-this" };

async function connect(remote, more) {
  const { agent } = await connectAgent(context.admin, { cardUrl: remote.cardUrl, ...more });
  onTestFinished(() => updateAgent(context.admin, agent.id, { enabled: false }));
  return agent;
}

async function guarded(options) {
  const remote = await startGuardedAgent(options);
  onTestFinished(remote.close);
  return remote;
}

const accessOf = async ({ id }) => (await getAgent(context.admin, id)).anonymousAccess;
const callsAt = ({ seen }) =>
  seen.flatMap(({ method, headers }) => (method === "card" ? [] : [[method, headers.authorization]]));

test.each([
  ["no", bearing(credential.token)],
  ["yes", () => true],
])("connecting finds %s, with one read that has no credential", async (allowed, admits) => {
  const remote = await guarded({ admits });
  const agent = await connect(remote, { credential });
  expect(agent.anonymousAccess).toEqual({ allowed, checkedAt: expect.any(String) });
  expect(await accessOf(agent)).toEqual(agent.anonymousAccess);
  expect(callsAt(remote)).toEqual([["GetTask", undefined]]);
});

test.each([
  ["no", "403", (call) => call.respond(403)],
  ["unknown", "a proxy's 404", (call) => call.respond(404)],
  ["unknown", "a failure", (call) => call.respond(500)],
  ["unknown", "no such method", (call) => call.refuse(-32601)],
  ["unknown", "a page to sign in", (call) => call.respond(200, "<html>", { "content-type": "text/html" })],
  ["unknown", "a dropped connection", (call) => call.drop()],
])("it is %s after %s", async (allowed, _, answer) => {
  const remote = await new ScriptedAgent().start();
  onTestFinished(() => remote.stop());
  remote.on.get = answer;
  expect(await connect(remote, { credential })).toMatchObject({
    health: "healthy",
    anonymousAccess: { allowed },
  });
});

test("an agent with no credential is open, and is checked once it has one", async () => {
  const remote = await guarded();
  const agent = await connect(remote);
  expect(agent.anonymousAccess).toEqual({ allowed: "yes", checkedAt: null });
  expect(callsAt(remote)).toEqual([]);

  remote.admits = bearing(credential.token);
  await setCredential(context.admin, agent.id, { credential });
  expect(await accessOf(agent)).toMatchObject({ allowed: "no" });
  await removeCredential(context.admin, agent.id);
  expect(await accessOf(agent)).toEqual({ allowed: "yes", checkedAt: null });
});

test("a colleague learns the answer, but not whether there is a credential", async () => {
  for (const more of [{ credential }, {}]) {
    const { id } = await connect(await guarded(), more);
    const reader = await granted(await newMember("viewer", context.admin.organizationId), id, "read");
    expect((await getAgent(reader, id)).anonymousAccess).toEqual({ allowed: "yes", checkedAt: null });
  }
});

test("one whose card asks for a credential that Taskbay lacks is not called open", async () => {
  const securitySchemes = { key: { httpAuthSecurityScheme: { scheme: "bearer" } } };
  const agent = await connect(await guarded({ card: { securitySchemes } }));
  expect(agent.anonymousAccess).toEqual({ allowed: "unknown", checkedAt: null });
});

test("the card's check asks again once an hour, and an administrator's at once", async () => {
  const remote = await guarded({ admits: bearing(credential.token) });
  const agent = await connect(remote, { credential });
  const { admits } = remote;
  remote.admits = () => true;
  await moveClock(30 * MINUTE);
  expect(callsAt(remote)).toHaveLength(1);
  await moveClock(HOUR);
  expect(callsAt(remote)).toHaveLength(2);
  expect(await accessOf(agent)).toMatchObject({ allowed: "yes" });

  remote.admits = admits;
  expect((await refreshAgent(context.admin, agent.id)).anonymousAccess).toMatchObject({ allowed: "no" });
});

test("what one endpoint answered says nothing of another", async () => {
  const remote = await guarded({ admits: (request) => request.url === "/open" });
  const agent = await connect(remote, { credential });
  const moved = await updateAgent(context.admin, agent.id, { endpointUrl: `${remote.origin}/open` });
  expect(moved.anonymousAccess).toEqual({ allowed: "unknown", checkedAt: null });
  await moveClock(5 * MINUTE);
  expect(await accessOf(agent)).toMatchObject({ allowed: "yes" });
});
