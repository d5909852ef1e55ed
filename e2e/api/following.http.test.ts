import { afterAll, beforeAll, expect, test } from "vitest";
import { startServer } from "../support/command";
import { eventually } from "../support/eventually";
import { rawRequest } from "../support/http";
import { startPeer } from "../support/peers";
import { freePort } from "../support/ports";
import { newStore } from "../support/store";

const servers = {};
const peers = [];

async function pushedTo(settings) {
  const port = await freePort();
  const reachable = { ...(await newStore()), A2A_PUBLIC_URL: `http://127.0.0.1:${port}`, ...settings };
  return startServer(reachable, ["--port", String(port)]);
}

beforeAll(async () => {
  // With this budget, the first poll's turn is many minutes away.
  [servers.polling, servers.patient] = await Promise.all([
    pushedTo(),
    pushedTo({ A2A_POLLS_PER_SECOND: "0.001" }),
  ]);
});
afterAll(() => Promise.all([...Object.values(servers), ...peers].map((one) => one.stop())));

/** `by` is where the ledger's news must have come from, besides the answers to commands. A push makes Taskbay ask. */
const WAYS = [
  { way: "stream only", server: "patient", env: { PUSH: "0", GET: "0" }, by: ["stream"] },
  { way: "push only", server: "patient", env: { STREAMING: "0" }, by: ["reconcile", "webhook"] },
  { way: "polling only", server: "polling", env: { STREAMING: "0", PUSH: "0" }, by: ["reconcile"] },
  { way: "all three", server: "polling", env: {}, by: ["reconcile", "stream", "webhook"] },
];
const BINDINGS = { "sdk-v1": ["JSONRPC", "HTTP+JSON", "GRPC"], "sdk-v03": ["JSONRPC", "HTTP+JSON"] };

const PROJECTION = {
  state: "TASK_STATE_COMPLETED",
  messages: [
    ["ROLE_USER", [{ text: "approve" }]],
    ["ROLE_AGENT", [{ text: "Refund order A-17?" }]],
    ["ROLE_USER", [{ text: "slow" }]],
  ],
  artifacts: [["out", true, [{ text: "c0 c1 c2 c3 c4 " }]]],
  warnings: [],
};

test.concurrent.each(Object.keys(BINDINGS).flatMap((name) => WAYS.map((way) => ({ name, ...way }))))(
  "$name, followed by $way, ends the same over each binding",
  async ({ name, server, env, by }) => {
    const peer = await startPeer(name, { ...env, GRPC: "1" });
    peers.push(peer);
    const ask = async (...request) => {
      const { status, body } = await servers[server].api(...request);
      expect(status, body.detail).toBeLessThan(300);
      return body;
    };
    const { id: agentId, card } = await ask("POST", "/agents", { cardUrl: peer.cardUrl });

    for (const binding of BINDINGS[name]) {
      const endpointUrl = card.routes.find((route) => route.binding === binding).url;
      expect((await ask("PATCH", `/agents/${agentId}`, { endpointUrl })).route.binding).toBe(binding);
      const { id } = (await ask("POST", "/tasks", { agentId, parts: [{ text: "approve" }] })).task;
      const read = () => ask("GET", `/tasks/${id}`);
      const sources = async () => {
        const { items } = await ask("GET", `/tasks/${id}/events?limit=200`);
        return [...new Set(items.map(({ source }) => source))]
          .filter((one) => !/local|command/.test(one))
          .sort();
      };
      await eventually(async () => expect((await read()).state).toBe("TASK_STATE_INPUT_REQUIRED"));
      const { remoteTaskId } = await read();
      const pushes = by.includes("webhook");
      if (pushes) await eventually(() => expect(peer.lines).toContain(`PUSH save ${remoteTaskId}`));
      if (by.length === 3) await eventually(async () => expect(await sources()).toContain("reconcile"));

      await ask("POST", `/tasks/${id}/messages`, { parts: [{ text: "slow" }] });
      await eventually(async () => expect((await read()).finishedAt, binding).not.toBeNull());
      const { state, messages, artifacts, warnings } = await read();
      expect(
        {
          state,
          messages: messages.map(({ role, parts }) => [role, parts]),
          artifacts: artifacts.map(({ artifactId, ended, parts }) => [artifactId, ended, parts]),
          warnings,
        },
        binding,
      ).toEqual(PROJECTION);
      expect(await sources(), binding).toEqual(by);
      if (pushes) await eventually(() => expect(peer.lines).toContain(`PUSH delete ${remoteTaskId}`));
    }
  },
);

test("a push is refused by its token alone, whatever name it was addressed to", async () => {
  const post = (path) =>
    rawRequest(servers.polling, "POST", path, {
      headers: { host: "tunnel.example", authorization: "Bearer guess" },
    });
  const address = `/api/webhooks/a2a/${crypto.randomUUID()}`;
  expect((await post(address)).status).toBe(401);
  expect((await post(`${address}/../../../v1/tasks`)).status).toBe(403);
});
