import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { localKeyCookie } from "@/lib/access";
import { readArchive } from "../support/archive";
import { expectClientsServed } from "../support/clients";
import { runTaskbay, startServer } from "../support/command";
import { expectProblem, rawRequest } from "../support/http";
import { startProvider, Visitor } from "../support/identity-provider";
import { LOCAL_KEY } from "../support/local-key";
import { ScriptedAgent } from "../support/scripted-agent";
import { built, callAction, serverActions } from "../support/server-actions";
import { newStore } from "../support/store";
import { task } from "../support/wire";

const GENERATED = { A2A_LOCAL_KEY: "" };
const HTML = { accept: "text/html" };
const bearer = (key) => ({ authorization: `Bearer ${key}` });

const agent = new ScriptedAgent();
let settings, server, agentId;
beforeAll(async () => {
  settings = { ...(await newStore()), ...GENERATED, A2A_LOG_LEVEL: "debug" };
  [server] = await Promise.all([startServer(settings), agent.start()]);
  agent.on.send = (call) => call.answer({ task: task("COMPLETED", { id: randomUUID() }) });
  agentId = (await server.api("POST", "/agents", { cardUrl: agent.cardUrl })).body.id;
});
afterAll(() => Promise.all([server?.crash(), agent.stop()]));

const ask = (address, headers, { method = "GET", at = server } = {}) =>
  rawRequest(at, method, address, { headers, anonymous: true });
const statusOfMe = async (headers, at) => (await ask("/api/v1/me", headers, { at })).status;

async function cookieOf(at) {
  const { headers } = await fetch(at.link, { redirect: "manual" });
  return headers.get("set-cookie").split(";")[0];
}

async function serverOn(...args) {
  const started = await startServer(...args);
  onTestFinished(started.crash);
  return started;
}

async function finishedTask() {
  const { id } = (await server.api("POST", "/tasks", { agentId, parts: [{ text: "Go" }] })).body.task;
  await expect.poll(async () => (await server.api("GET", `/tasks/${id}`)).body.state).toMatch(/COMPLETED/);
  return { id };
}

describe("a request with no key", () => {
  test("gets 401 from every route of the API, and is told how to send the key", async () => {
    const { paths } = (await server.api("GET", "/openapi.json")).body;
    const routes = Object.entries(paths).flatMap(([address, methods]) =>
      Object.keys(methods).map((method) => [method, address.replace(/\{\w+\}/g, "1")]),
    );
    expect(routes.length).toBeGreaterThan(100);
    for (const [method, address] of [...routes, ["GET", "/api/freshness"], ["GET", "/api/nothing"]]) {
      const answer = await ask(address, {}, { method });
      expectProblem(answer, 401, "unauthenticated");
      expect(answer.body.detail).toMatch(/Authorization: Bearer KEY.*A2A_LOCAL_KEY.*taskbay link/);
      expect(answer.headers.get("www-authenticate")).toBe("Bearer");
    }
  });

  test("gets 401 and the page that says where the link is, in place of every page", async () => {
    const pages = Object.entries(built("app-path-routes-manifest.json"))
      .filter(([file]) => file.endsWith("/page"))
      .map(([, page]) => page.replace(/\[.*\]/, "1"));
    expect(pages).toEqual(expect.arrayContaining(["/", "/inbox", "/sign-in"]));
    for (const page of pages) {
      expect(await ask(page, HTML), page).toMatchObject({
        status: 401,
        body: expect.stringContaining("taskbay link"),
      });
      expectProblem(await ask(page, { rsc: "1" }), 401, "unauthenticated");
    }
  });

  test("gets 401 from every server action", async () => {
    for (const { name } of serverActions())
      expect((await callAction(new Visitor(server.url), name, {})).status, name).toBe(401);
  });

  test.each([
    "/api/health/../v1/me",
    "/clients/%2e%2e/inbox",
    "/_next/static/../../inbox",
    "//x/api/health",
    "/inbox/../api/health",
  ])("does not get in by way of %s", async (address) =>
    expectProblem(await ask(address), 401, "unauthenticated"),
  );

  test.each([
    ["/api/health", 200],
    ["/api/health/live", 200],
    ["/manifest.webmanifest", 200],
    ["/.well-known/nothing", 404],
    ["/clients/nothing", 404],
    ["/api/metrics", 404],
  ])("is let through to %s", async (address, status) => expect((await ask(address)).status).toBe(status));

  test("can download the clients", () => expectClientsServed(server.url));
});

test("the key is the local administrator, on pages too, and makes tokens that work without it", async () => {
  expect((await ask("/api/v1/me", bearer(server.key))).body).toMatchObject({ name: "Local administrator" });
  expect(await ask("/inbox", bearer(server.key))).toMatchObject({
    status: 200,
    body: expect.stringContaining("Inbox"),
  });
  const made = await server.api("POST", "/tokens", { name: "Script", scopes: ["read"] });
  expect(made.status).toBe(201);
  expect((await ask("/api/v1/me", bearer(made.body.token))).body.scopes).toEqual(["read"]);
  const withBoth = { ...bearer(made.body.token), cookie: await cookieOf(server) };
  expect((await ask("/api/v1/me", withBoth)).body.scopes).toEqual(["read"]);
});

test("nothing but the key passes for it", async () => {
  const cookie = await cookieOf(server);
  const [name, value] = cookie.split("=");
  for (const headers of [
    bearer(""),
    bearer(server.key.slice(0, -1)),
    bearer(`${server.key}0`),
    bearer(value),
    { authorization: `Basic ${server.key}` },
    { cookie: `${name}=` },
    { cookie: `${name}=${server.key}` },
    { cookie, ...bearer("wrong") },
  ]) {
    expect(await statusOfMe(headers), JSON.stringify(headers)).toBe(401);
    expect((await ask("/inbox", headers)).status, JSON.stringify(headers)).toBe(401);
  }
  expect((await ask(`/api/v1/me?key=${server.key}`)).status).toBe(401);
});

describe("the link", () => {
  test("leaves a cookie that lasts over a year and does not hold the key", async () => {
    expect(server.link).toBe(`${server.url}/?key=${server.key}`);
    const { status, headers } = await ask(`/?key=${server.key}`);
    expect([status, headers.get("location")]).toEqual([303, "/"]);
    expect(headers.get("set-cookie")).toMatch(/; Max-Age=34560000; Path=\/; HttpOnly; SameSite=Lax$/);
    expect(headers.get("set-cookie")).not.toContain(server.key);
    expect(await statusOfMe({ cookie: await cookieOf(server) })).toBe(200);
  });

  test.each([
    ["/inbox?view=all&key=KEY", "/inbox?view=all"],
    ["/?key=%20KEY%0A&key=KEY", "/"],
    ["//elsewhere.example/?key=KEY", "/elsewhere.example/"],
    ["/.//elsewhere.example/?key=KEY", "/elsewhere.example/"],
  ])("%s leads to %s", async (address, location) => {
    const { headers } = await ask(address.replaceAll("KEY", server.key));
    expect([headers.get("location"), headers.has("set-cookie")]).toEqual([location, true]);
  });

  test("with a wrong key says so, and leaves no cookie", async () => {
    const { status, headers, body } = await ask('/?key=mistyped&q="><b>', HTML);
    expect([status, headers.get("set-cookie")]).toEqual([401, null]);
    expect(body).toContain("That key is not");
    expect(body).not.toMatch(/mistyped|<b>/);
  });

  test("is printed again by a command while the server runs", async () => {
    expect(await runTaskbay(["link"], settings)).toEqual({
      status: 0,
      stdout: `${server.link}\n`,
      stderr: "",
    });
  });

  test("is not made up for a directory where Taskbay never started", async () => {
    const { A2A_DATA_DIR } = await newStore({ empty: true });
    const { status, stdout, stderr } = await runTaskbay(["link"], { A2A_DATA_DIR });
    expect([status, stdout, existsSync(A2A_DATA_DIR)]).toEqual([1, "", false]);
    expect(stderr).toContain(A2A_DATA_DIR);
  });
});

test("HEAD on an export records no fact, and GET does", async () => {
  const { id } = await finishedTask();
  const exports = ["/export", `/tasks/${id}/export`, "/audit-events/export"].map(
    (route) => `/api/v1${route}`,
  );
  const recorded = async () =>
    (await server.api("GET", "/audit-events")).body.items
      .map(({ action }) => action)
      .filter((action) => action.endsWith(".exported"));
  for (const address of exports) expect((await server.fetch(address, { method: "HEAD" })).status).toBe(200);
  expect(await recorded()).toEqual([]);
  for (const address of exports.slice(1)) await (await server.fetch(address)).arrayBuffer();
  expect(await recorded()).toEqual(["audit.exported", "task.exported"]);
});

test("the key is in one file that only its owner reads, and in no log, request to an agent, export or backup", async () => {
  await finishedTask();
  for (const mangled of [`/%3Fkey=${server.key}`, `/${server.key}`]) await ask(mangled);
  const exported = await readArchive((await server.fetch("/api/v1/export")).body);
  await server.stop();

  const file = path.join(settings.A2A_DATA_DIR, "local-key");
  expect([readFileSync(file, "utf8"), statSync(file).mode & 0o777]).toEqual([`${server.key}\n`, 0o600]);
  const withKeySet = { ...settings, A2A_LOCAL_KEY: server.key };
  const backup = path.join(settings.A2A_DATA_DIR, "backup.tar.gz");
  expect(await runTaskbay(["backup", backup], withKeySet)).toMatchObject({ status: 0 });
  const places = {
    log: server.output.stderr,
    agent: agent.got("send").map(({ headers, params }) => [headers, params]),
    exported: [...exported],
    backup: [...(await readArchive([readFileSync(backup)]))],
    doctor: await runTaskbay(["doctor"], withKeySet),
  };
  for (const [name, content] of Object.entries(places)) {
    expect(JSON.stringify(content).length, name).toBeGreaterThan(200);
    expect(JSON.stringify(content), name).not.toContain(server.key);
  }
});

test("a cookie outlives a restart on another port and stays beside another Taskbay's, until the key changes", async () => {
  const store = { ...(await newStore()), ...GENERATED };
  const first = await serverOn(store);
  const cookie = await cookieOf(first);
  await first.crash();
  const again = await serverOn(store);
  expect([again.key, await statusOfMe({ cookie }, again)]).toEqual([first.key, 200]);
  await again.crash();

  const key = "correct horse+&é";
  const changed = await serverOn({ ...store, A2A_LOCAL_KEY: ` ${key}\n` });
  expect(await statusOfMe({ cookie }, changed)).toBe(401);
  expect(await statusOfMe(bearer(first.key), changed)).toBe(401);
  expect(await statusOfMe(bearer(key), changed)).toBe(200);
  expect(await statusOfMe(bearer(Buffer.from(key).toString("latin1")), changed)).toBe(200);
  const other = await cookieOf(changed);
  expect(other.split("=")[0]).not.toBe(cookie.split("=")[0]);
  expect(await statusOfMe({ cookie: `${cookie}; ${other}` }, changed)).toBe(200);

  expect((await runTaskbay(["link"], { ...store, A2A_LOCAL_KEY: key })).stdout).toBe(`${changed.link}\n`);
  const withoutSetting = await runTaskbay(["link"], store);
  expect(withoutSetting).toEqual({ status: 1, stdout: "", stderr: expect.stringContaining("A2A_LOCAL_KEY") });
});

test("two processes that start at once generate one key", async () => {
  const store = { ...(await newStore()), ...GENERATED };
  const [one, other] = await Promise.all([serverOn(store), serverOn(store)]);
  expect(one.key).toMatch(/^[\w-]{43}$/);
  expect(await statusOfMe(bearer(one.key), other)).toBe(200);
  expect(readdirSync(store.A2A_DATA_DIR).filter((name) => name.startsWith("local-key"))).toEqual([
    "local-key",
  ]);
});

test("a key of 15 characters stops the start, and is not printed", async () => {
  const more = { ...(await newStore({ empty: true })), A2A_LOCAL_KEY: "123456789012345" };
  expect(await runTaskbay(["start", "--port", "0"], more)).toEqual({
    status: 1,
    stdout: "",
    stderr: "A2A_LOCAL_KEY: must have at least 16 characters\n",
  });
});

test("under sign-in the key opens nothing, and no link is printed", async () => {
  const provider = await startProvider();
  onTestFinished(provider.close);
  const at = await serverOn({ ...(await newStore()), ...provider.settings }, provider.args);
  expect(at.output.stdout).not.toContain(LOCAL_KEY);
  expect(await statusOfMe(bearer(LOCAL_KEY), at)).toBe(401);
  expect(await statusOfMe({ cookie: localKeyCookie(LOCAL_KEY).split(";")[0] }, at)).toBe(401);
  const { headers } = await ask(`/?key=${LOCAL_KEY}`, HTML, { at });
  expect([headers.get("location"), headers.get("set-cookie")]).toEqual(["/", null]);
});
