import { once } from "node:events";
import { request } from "node:http";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startServer } from "../support/command";
import { ScriptedAgent } from "../support/scripted-agent";
import { newStore } from "../support/store";
import { chunk, says, task } from "../support/wire";

const agent = new ScriptedAgent();
let server, agentId;
beforeAll(async () => {
  [server] = await Promise.all([
    startServer({ ...(await newStore()), A2A_LOG_LEVEL: "debug" }),
    agent.start(),
  ]);
  agentId = (await server.api("POST", "/agents", { cardUrl: agent.cardUrl })).body.id;
});
afterAll(() => Promise.all([server?.crash(), agent.stop()]));

const logged = () =>
  server.output.stderr
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

test("a caller's trace reaches the agent, the log and the events that follow from it", async () => {
  const traceId = "4bf92f3577b34da6a3ce929d0e0e4736";
  const traceparent = `00-${traceId}-00f067aa0ba902b7-01`;
  const headers = { traceparent, "x-request-id": "from-the-proxy" };
  const started = await server.api("POST", "/tasks", { agentId, parts: [{ text: "Go" }] }, headers);
  const route = `/tasks/${started.body.task.id}`;
  expect(started.headers.get("x-request-id")).toBe("from-the-proxy");
  await expect.poll(logged).toContainEqual(
    expect.objectContaining({
      traceId,
      requestId: "from-the-proxy",
      method: "POST",
      path: "/api/v1/tasks",
      status: 202,
    }),
  );

  agent.task = task("INPUT_REQUIRED", { message: says("q1", "Which region?") });
  const first = (await agent.next("send")).stream({ task: task("WORKING") }, chunk("a"));
  first.end();
  await expect
    .poll(async () => (await server.api("GET", route)).body.state)
    .toBe("TASK_STATE_INPUT_REQUIRED");
  expect([first, agent.got("get")[0]].map((call) => call.headers.traceparent)).toEqual([
    traceparent,
    traceparent,
  ]);

  const replied = await server.api("POST", `${route}/messages`, { parts: [{ text: "North" }] });
  const second = await agent.next("send");
  second.stream({ task: task("COMPLETED") }).end();
  const ownTrace = replied.headers.get("x-trace-id");
  expect(second.headers.traceparent).toMatch(new RegExp(`^00-${ownTrace}-[0-9a-f]{16}-01$`));
  await expect.poll(async () => (await server.api("GET", route)).body.state).toBe("TASK_STATE_COMPLETED");

  const events = (await server.api("GET", `${route}/events`)).body.items;
  expect([...new Set(events.map((event) => event.traceId))]).toEqual([traceId, ownTrace]);
  expect(events.find(({ source }) => source === "reconcile").traceId).toBe(traceId);
  expect(events.at(-1).traceId).toBe(ownTrace);
});

test("the log has no query, invitation, token or key, and a request ID that is not one is replaced", async () => {
  const answers = await Promise.all(
    [
      "/api/v1/inbox?q=confidential",
      "/join/confidential",
      "/%4Aoin/confidential",
      "/console/join%2Fconfidential",
      "/api/v1/inbox%3Fq=confidential",
      `/api/v1/tokens/taskbay_${"confidential".repeat(4)}`,
      `/key=${server.key}`,
    ].map((path) => server.fetch(path, { headers: { "x-request-id": '"confidential" id' } })),
  );
  for (const answer of answers) {
    await answer.text();
    await expect
      .poll(logged)
      .toContainEqual(expect.objectContaining({ requestId: answer.headers.get("x-request-id") }));
  }
  expect(server.output.stderr).not.toContain("confidential");
  expect(server.output.stderr).not.toContain(server.key);
});

test("SIGTERM lets a request that is under way finish", async () => {
  const headers = server.withKey({ "content-type": "application/json", expect: "100-continue" });
  const slow = request(`${server.url}/api/v1/teams`, { method: "POST", headers, agent: false });
  await once(slow, "continue");
  const exited = server.stop();
  await expect.poll(() => fetch(`${server.url}/api/health`).catch(() => "closed")).toBe("closed");
  const [response] = await once(slow.end(JSON.stringify({ name: "Late" })), "response");
  expect(response.resume().statusCode).toBe(201);
  expect(await exited).toBe(0);
});
