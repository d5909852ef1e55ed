import { afterAll, beforeAll, expect, test } from "vitest";
import { drain, HOUR, moveClock } from "@/e2e/support/drain";
import { openInProcess } from "@/e2e/support/in-process";
import { cardFor, serveCard } from "@/e2e/support/loopback";
import { systemActor } from "@/lib/platform/actor";
import { newId } from "@/lib/platform/ids";
import { allAgents, cardRefreshLoop, connectAgent, getAgent, seedAgents, updateAgent } from ".";

const context = openInProcess({ settings: { A2A_CARD_REFRESH_SECONDS: "3600" } });
let server;
beforeAll(async () => (server = await serveCard()));
afterAll(() => server.close());

function publish(name, version) {
  server.pages[`/${name}.json`] = cardFor(`/${name}`, { name, version });
  return `${server.origin}/${name}.json`;
}
const connect = async (name) => (await connectAgent(context.admin, { cardUrl: publish(name, "1") })).agent.id;
const versionOf = async (id) => (await getAgent(context.admin, id)).card.version;

test("cards are refreshed in the background, except while the agent is disabled", async () => {
  const [resting, active] = [await connect("resting"), await connect("active")];
  await updateAgent(context.admin, resting, { enabled: false });
  for (const version of ["2", "3"]) {
    for (const name of ["resting", "active"]) publish(name, version);
    await moveClock(2 * HOUR);
    expect(await versionOf(active)).toBe(version);
  }
  expect(await versionOf(resting)).toBe("1");

  await updateAgent(context.admin, resting, { enabled: true });
  await drain();
  expect(await versionOf(resting)).toBe("3");
});

test("two seeded spellings that are checked at the same moment end as one agent", async () => {
  await seedAgents(systemActor(context.admin.organizationId), [`${server.origin}/`, `${server.origin}/rpc`]);
  await drain();
  expect((await allAgents(context.admin)).filter(({ source }) => source === "env")).toMatchObject([
    { cardUrl: server.cardUrl, health: "healthy" },
  ]);
});

test("the check of an agent that has gone since it was claimed just ends", async () => {
  const row = { id: newId(), organizationId: context.admin.organizationId };
  expect(await cardRefreshLoop.run(row, { signal: new AbortController().signal })).toBe("done");
});
