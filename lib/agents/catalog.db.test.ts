import { afterAll, describe, expect, test } from "vitest";
import { openInProcess } from "@/e2e/support/in-process";
import { CARD_PATH, cardFor, serveCard } from "@/e2e/support/loopback";
import { newMember } from "@/e2e/support/members";
import { systemActor } from "@/lib/platform/actor";
import { db, sql } from "@/lib/platform/db";
import * as agents from ".";

openInProcess({ worker: false });
const servers = [];
afterAll(() => Promise.all(servers.map((server) => server.close())));

/** An organization of the test's own, so that it sees only its own agents. */
async function setUp(changes) {
  const server = await serveCard(CARD_PATH, changes);
  servers.push(server);
  const admin = await newMember("admin");
  return {
    server,
    admin,
    connect: async (actor = admin) =>
      (await agents.connectAgent(actor, { cardUrl: server.cardUrl })).agent.id,
    seed: (...addresses) => agents.seedAgents(systemActor(admin.organizationId), addresses),
  };
}

test("only a card that differs becomes a snapshot, whatever the order of its keys", async () => {
  const { server, admin, connect } = await setUp();
  const id = await connect();
  const original = server.pages[CARD_PATH];
  const reordered = Object.fromEntries(Object.entries(original).reverse());
  for (const card of [original, reordered, { ...original, version: "2" }, undefined, original]) {
    server.pages[CARD_PATH] = card;
    await agents.refreshAgent(admin, id);
  }
  const { items } = await agents.listSnapshots(admin, id, { limit: 9 });
  expect(items.map(({ rawCard }) => rawCard.version)).toEqual(["1", "2", "1"]);
});

test("health falls with each missed check, keeps the last card, and recovers at once", async () => {
  const { server, admin, connect } = await setUp();
  const id = await connect();
  server.pages[CARD_PATH] = {};
  for (const health of ["degraded", "degraded", "unreachable"]) {
    const expected = { health, name: "Refunds", problem: expect.any(String), route: { version: "1.0" } };
    expect(await agents.refreshAgent(admin, id)).toMatchObject(expected);
  }
  server.publish();
  expect(await agents.refreshAgent(admin, id)).toMatchObject({ health: "healthy", problem: null });
});

test("a required extension is named on calls only once an administrator activates it", async () => {
  const uri = "https://acme.example/pay/v1";
  const { admin, connect } = await setUp({ capabilities: { extensions: [{ uri, required: true }] } });
  const id = await connect();
  const named = async () =>
    agents.connectionTo(await agents.readableAgent(db(), admin, id)).endpoint.extensions;
  expect(await named()).toEqual([]);
  await agents.updateAgent(admin, id, { extensions: [uri, "https://acme.example/undeclared"] });
  expect(await named()).toEqual([uri]);
});

test("each change leaves one audit fact that names who made it", async () => {
  const { server, admin, connect } = await setUp();
  const id = await connect();
  await connect();
  server.publish({ version: "2" });
  await agents.refreshAgent(admin, id);
  const changes = { enabled: false, endpointUrl: `${server.origin}/rpc?key=secret`, extensions: ["urn:a"] };
  for (const change of [changes, changes, { enabled: true }]) await agents.updateAgent(admin, id, change);

  const facts = await db().query(
    sql`select * from security_audit_events where agent_id = ${id} order by sequence`,
  );
  expect(facts).toMatchObject(
    ["connected", "card_changed", "endpoint_confirmed", "extensions_set", "disabled", "enabled"].map(
      (name) => ({
        action: `agent.${name}`,
        actorUserId: admin.userId,
        organizationId: admin.organizationId,
      }),
    ),
  );
  expect(JSON.stringify(facts)).not.toContain("secret");
});

describe("access", () => {
  test.each(["operator", "viewer"])("an %s can make Taskbay fetch nothing", async (role) => {
    const { server, admin } = await setUp();
    const member = await newMember(role, admin.organizationId);
    for (const attempt of [agents.previewAgent, agents.connectAgent, agents.startSamples])
      await expect(attempt(member, { cardUrl: server.cardUrl })).rejects.toMatchObject({ code: "forbidden" });
    expect(server.seen.connections).toBe(0);
  });

  test.each([
    ["a member without a grant", ({ organizationId }) => newMember("operator", organizationId)],
    ["another organization's administrator", () => newMember("admin")],
  ])("to %s an agent does not exist", async (_who, create) => {
    const { admin, connect } = await setUp();
    const [id, outsider] = [await connect(), await create(admin)];
    expect(await agents.listAgents(outsider, { limit: 9 })).toEqual({ items: [], next: null });
    for (const attempt of [
      () => agents.getAgent(outsider, id),
      () => agents.refreshAgent(outsider, id),
      () => agents.listSnapshots(outsider, id, { limit: 9 }),
      () => agents.updateAgent(outsider, id, { enabled: false }),
    ])
      await expect(attempt()).rejects.toMatchObject({ code: "not_found" });
  });

  test("two organizations each get their own agent for one card", async () => {
    const { connect } = await setUp();
    expect(await connect()).not.toBe(await connect(await newMember("admin")));
  });
});

describe("seeding", () => {
  /** What the worker does for every agent, as often as it takes to see a second check fail. */
  async function checkAll(admin) {
    for (let round = 0; round < 2; round++)
      for (const { id } of await agents.allAgents(admin)) await agents.refreshAgent(admin, id);
    return agents.allAgents(admin);
  }

  test("again adds nothing and leaves a disabled agent disabled", async () => {
    const { server, admin, seed } = await setUp();
    await seed(`${server.origin}/`);
    await seed(`${server.origin}/`);
    const [{ id }] = await checkAll(admin);
    await agents.updateAgent(admin, id, { enabled: false });
    await seed(`${server.origin}/`);
    expect(await agents.allAgents(admin)).toMatchObject([{ id, enabled: false, cardUrl: server.cardUrl }]);
  });

  test.each([
    ["/", CARD_PATH],
    [CARD_PATH, "/"],
    ["/", "/?utm_source=mail"],
    ["/?a=1", "/?b=2"],
    ["/", "/rpc"],
    ["/rpc", "/"],
  ])("%s and %s are one agent, also after a restart", async (...paths) => {
    const { server, admin, seed } = await setUp();
    const addresses = [...paths.map((path) => server.origin + path), `http://localhost:${server.port}/`];
    await seed(...addresses);
    const found = await checkAll(admin);
    expect(found).toMatchObject([{ health: "healthy" }]);
    await seed(...addresses);
    expect(await agents.allAgents(admin)).toEqual(found);
  });

  test("agents that a query string tells apart stay apart", async () => {
    const { server, admin, seed } = await setUp();
    delete server.pages[CARD_PATH];
    for (const name of ["a", "b"]) server.pages[`${CARD_PATH}?agent=${name}`] = cardFor("/", { name });
    await seed(`${server.origin}/?agent=a`);
    await checkAll(admin);
    await seed(`${server.origin}/?agent=a`, `${server.origin}/?agent=b`);
    expect(await checkAll(admin)).toMatchObject([{ name: "a" }, { name: "b" }]);
  });

  test("connecting a seeded agent that was down adopts it", async () => {
    const { server, admin, seed, connect } = await setUp();
    await seed(`${server.origin}/`);
    const id = await connect();
    expect(await agents.allAgents(admin)).toMatchObject([{ id, source: "env", health: "healthy" }]);
  });
});
