import { randomUUID } from "node:crypto";
import { ListTasksRequest, SendMessageRequest, StreamResponse, Task } from "@a2a-js/sdk";
import * as sdk1 from "@a2a-js/sdk/client";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { sdk03 } from "../peers/clients.mjs";
import { startServer } from "../support/command";
import { eventually } from "../support/eventually";
import { startPeer } from "../support/peers";
import { newStore } from "../support/store";

/** The real SDK clients of both versions, through the gateway, on the real frameworks. Two web processes share a store. */

const FRAMEWORKS = { ADK: ["adk", { REMOTE_CONFIRM: "1" }], Mastra: ["mastra"] };

/** Each gives JSON, so that one test reads both. */
const VERSIONS = {
  "1.0": {
    sdk: sdk1,
    request: (parts, more) =>
      SendMessageRequest.fromJSON({
        message: { messageId: randomUUID(), role: "ROLE_USER", parts, ...more },
      }),
    task: Task.toJSON,
    event: (event) => Object.values(StreamResponse.toJSON(event))[0],
    state: (name) => `TASK_STATE_${name.toUpperCase().replace("-", "_")}`,
  },
  0.3: {
    sdk: sdk03,
    request(parts, more) {
      const withKinds = parts.map((part) => ({ kind: part.text ? "text" : "data", ...part }));
      return {
        message: { kind: "message", messageId: randomUUID(), role: "user", parts: withKinds, ...more },
      };
    },
    task: (task) => task,
    event: (event) => event,
    state: (name) => name,
  },
};

let settings, server, other;
const agents = {};

async function ask(method, path, body, at = server) {
  const answer = await at.api(method, path, body);
  expect(answer.status, answer.body.detail).toBeLessThan(300);
  return answer.body;
}

beforeAll(async () => {
  settings = await newStore();
  server = await startServer(settings);
  const connect = async ([name, [script, env]]) => {
    const peer = await startPeer(script, env);
    agents[name] = { peer };
    Object.assign(agents[name], await ask("POST", "/agents", { cardUrl: peer.cardUrl }));
  };
  [other] = await Promise.all([startServer(settings), ...Object.entries(FRAMEWORKS).map(connect)]);
});
afterAll(() =>
  Promise.all([server?.stop(), other?.stop(), ...Object.values(agents).map(({ peer }) => peer.stop())]),
);

const tokenFor = async ({ id }) =>
  (await ask("POST", "/tokens", { name: "App", scopes: ["call"], agentId: id })).token;

/** All that a client's owner changes: the address and the token. */
function clientOf({ sdk }, url, token) {
  const fetchImpl = (to, init) =>
    fetch(to, { ...init, headers: { ...init?.headers, authorization: `Bearer ${token}` } });
  return new sdk.ClientFactory({
    cardResolver: new sdk.DefaultAgentCardResolver({ fetchImpl }),
    transports: [new sdk.JsonRpcTransportFactory({ fetchImpl })],
  }).createFromUrl(url);
}

const pendingOn = ({ id }) =>
  eventually(async () => {
    const { items } = await ask("GET", `/approvals?agentId=${id}&status=pending`);
    expect(items).toHaveLength(1);
    return items[0];
  });
const decide = ({ id, revision, digest }, outcome) =>
  ask("POST", `/approvals/${id}/decisions`, { outcome, revision, digest, rationale: "Checked." }, other);
const runsAt = ({ peer }) => peer.lines.filter((line) => line.startsWith("TOOL_RAN")).length;
/** The SDK of 0.3 puts words of its own in an error's message. */
const reasonOf = (error) => (error.errorResponse?.error ?? error).message;
const PAUSE = /adk_request_confirmation|suspendPayload|"confirmed"|"approved"|input.required/i;

describe.each(
  Object.keys(VERSIONS).flatMap((version) => Object.keys(FRAMEWORKS).map((name) => [version, name])),
)("a client of A2A %s on %s", (versionName, name) => {
  const version = VERSIONS[versionName];
  const { request, state } = version;

  test("cannot answer the approval itself, and streams on once a reviewer has", async () => {
    const [agent, token] = [agents[name], await tokenFor(agents[name])];
    const client = await clientOf(version, agent.gatewayUrl, token);
    const before = runsAt(agent);
    const events = [];
    const streamed = (async () => {
      for await (const event of client.sendMessageStream(request([{ text: "approve" }])))
        events.push(version.event(event));
    })();
    const approval = await pendingOn(agent);
    await expect.poll(() => JSON.stringify(events)).toContain(`/approvals/${approval.id}`);
    const held = version.task(await client.getTask({ id: approval.taskId }));
    expect(held.status.state).toBe(state("working"));

    const confirmation = {
      id: approval.action.calls[0].id,
      name: "adk_request_confirmation",
      response: { confirmed: true },
    };
    for (const part of [{ text: "yes" }, { data: { approved: true } }, { data: confirmation }])
      for (const where of [{ taskId: held.id }, { contextId: held.contextId }])
        expect(await client.sendMessage(request([part], where)).catch(reasonOf)).toMatch(
          /on hold|waits for an approval/,
        );
    const { revision, digest } = approval;
    for (const [method, path, body] of [
      ["POST", `/approvals/${approval.id}/decisions`, { outcome: "approve", revision, digest }],
      ["POST", `/tasks/${held.id}/messages`, { parts: [{ text: "yes" }] }],
      ["GET", `/tasks/${held.id}`],
    ])
      expect((await server.api(method, path, body, { authorization: `Bearer ${token}` })).status).toBe(403);
    expect(runsAt(agent)).toBe(before);

    await decide(approval, "approve");
    await streamed;
    const done = version.task(await client.getTask({ id: held.id }));
    expect(events.at(-1).status.state).toBe(state("completed"));
    for (const seen of [events, done.artifacts]) expect(JSON.stringify(seen)).toContain("refunded");
    expect(JSON.stringify([events, held, done])).not.toMatch(PAUSE);
    await expect.poll(() => runsAt(agent)).toBe(before + 1);
  });

  test("blocks until a reviewer has rejected, with a trailing slash in its address", async () => {
    const agent = agents[name];
    const client = await clientOf(version, `${agent.gatewayUrl}/`, await tokenFor(agent));
    const before = runsAt(agent);
    const answer = client.sendMessage(request([{ text: "approve" }]));
    await decide(await pendingOn(agent), "reject");
    const task = version.task(await answer);
    expect(task.status.state).toBe(state("completed"));
    expect(JSON.stringify(task)).not.toMatch(PAUSE);
    expect(runsAt(agent)).toBe(before);
  });
});

test.each(Object.keys(VERSIONS))(
  "a client of A2A %s answers Mastra's question, and cancels at another",
  async (name) => {
    const { request, state, task: read } = VERSIONS[name];
    const client = await clientOf(VERSIONS[name], agents.Mastra.gatewayUrl, await tokenFor(agents.Mastra));
    const asked = read(await client.sendMessage(request([{ text: "ask" }])));
    expect(asked.status.state).toBe(state("input-required"));
    expect(JSON.stringify(asked.status.message)).toContain("Which region?");
    const done = read(await client.sendMessage(request([{ data: { region: "eu" } }], { taskId: asked.id })));
    expect(done.status.state).toBe(state("completed"));

    const { id } = await client.sendMessage(request([{ text: "ask" }], { contextId: asked.contextId }));
    expect(read(await client.cancelTask({ id })).status.state).toBe(state("canceled"));
  },
);

test("the older client of 0.3 finds the card, and without a token nobody does", async () => {
  const { gatewayUrl } = agents.ADK;
  const authorization = `Bearer ${await tokenFor(agents.ADK)}`;
  const fetchImpl = (to, init) => fetch(to, { ...init, headers: { ...init?.headers, authorization } });
  for (const url of [
    gatewayUrl,
    `${gatewayUrl}/.well-known/agent-card.json`,
    `${gatewayUrl}//.well-known/agent-card.json`,
  ])
    expect(await (await sdk03.A2AClient.fromCardUrl(url, { fetchImpl })).getAgentCard()).toMatchObject({
      url: gatewayUrl,
    });
  const refused = await fetch(`${gatewayUrl}/.well-known/agent-card.json`);
  expect([refused.status, refused.headers.get("www-authenticate")]).toEqual([401, "Bearer"]);
});

test("a call to the address with a trailing slash is answered, not redirected", async () => {
  const answer = await fetch(`${agents.ADK.gatewayUrl}/`, {
    method: "POST",
    redirect: "manual",
    headers: { authorization: `Bearer ${await tokenFor(agents.ADK)}`, "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: null, method: "tasks/get", params: { id: "none" } }),
  });
  expect(await answer.json()).toMatchObject({ id: null, error: { code: -32001 } });
});

test("a message that reaches two processes at once is sent once, and a stop ends its waits", async () => {
  const leaving = await startServer(settings, ["--no-worker"]);
  onTestFinished(leaving.crash);
  const [agent, version] = [agents.ADK, VERSIONS["1.0"]];
  const [token, path] = [await tokenFor(agent), new URL(agent.gatewayUrl).pathname];
  const [here, there] = await Promise.all(
    [server, leaving].map(({ url }) => clientOf(version, url + path, token)),
  );
  const message = version.request([{ text: "approve" }]);
  const [staying, blocked] = [here.sendMessage(message), there.sendMessage(message)];
  const approval = await pendingOn(agent);
  const stream = there.resubscribeTask({ id: approval.taskId });
  await stream.next();

  expect(await leaving.stop()).toBe(0);
  expect(version.task(await blocked)).toMatchObject({
    id: approval.taskId,
    status: { state: "TASK_STATE_WORKING" },
  });
  for await (const event of stream) expect(version.event(event).status.state).toBe("TASK_STATE_WORKING");
  await decide(approval, "approve");
  expect(version.task(await staying)).toMatchObject({
    id: approval.taskId,
    status: { state: "TASK_STATE_COMPLETED" },
  });
  expect((await here.listTasks(ListTasksRequest.fromJSON({}))).totalSize).toBe(1);
});
