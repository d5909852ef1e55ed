import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { startProvider } from "@/e2e/support/identity-provider";
import { serveCard, serveLoopback } from "@/e2e/support/loopback";
import { newMember } from "@/e2e/support/members";
import { execute } from "@/e2e/support/postgres";
import { startMailServer } from "@/e2e/support/receivers";
import { newStore, onPostgres } from "@/e2e/support/store";
import { localAdministratorOf, operatorOf } from "@/lib/access";
import { connectAgent } from "@/lib/agents";
import { readConfig } from "@/lib/platform/config";
import { db, sql } from "@/lib/platform/db";
import { lockDirectory } from "@/lib/platform/directory-lock";
import { serviceKey } from "@/lib/platform/service-keys";
import { startTask } from "@/lib/tasks";
import { openTaskbay } from "../open";
import { diagnose } from ".";

/** What is not well, by check: "status: message fix". Every run is also searched for its own secrets. */
async function troubles(settings) {
  const found = {};
  for await (const { check, status, message, fix } of diagnose(settings)) {
    expect(message + fix).not.toContain("hunter2");
    if (status === "ok") continue;
    if (status !== "skipped") expect(fix).toBeTruthy();
    // Neither the machine's free space nor the cluster's fsync is a test's to choose.
    if (check === "disk" || message.startsWith("fsync is off")) continue;
    found[check] = `${found[check] ?? ""}${status}: ${message} ${fix}\n`;
  }
  return found;
}
const says = (pattern) => expect.stringMatching(pattern);
const NO_WORKER = onPostgres ? { workers: says(/^warning: No worker/) } : {};

test("a store that is not there yet stays so", async () => {
  const settings = await newStore({ empty: true });
  expect(await troubles(settings)).toEqual(
    onPostgres
      ? { migrations: says(/^warning: .* no tables/) }
      : { database: says(/^warning: There is no store/) },
  );
  expect(existsSync(settings.A2A_DATA_DIR)).toBe(false);
  if (!onPostgres) return;
  const tables = await execute(
    settings.A2A_DATABASE_URL,
    "select from pg_tables where schemaname = 'public'",
  );
  expect(tables.rows).toEqual([]);
});

test("the objects' disk is checked too, unless they are inside the data directory", async () => {
  const settings = await newStore({ empty: true });
  const disks = async (suffix) => {
    const A2A_ARTIFACT_DATA_DIR = settings.A2A_DATA_DIR + suffix;
    let count = 0;
    for await (const { check } of diagnose({ ...settings, A2A_ARTIFACT_DATA_DIR })) {
      if (check === "secrets-file") return count;
      if (check === "disk") count++;
    }
  };
  expect([await disks(""), await disks("/objects"), await disks("-objects")]).toEqual([1, 1, 2]);
});

describe("a store in use", () => {
  let settings, agent;
  const inData = (...names) => path.join(settings.A2A_DATA_DIR, ...names);

  beforeAll(async () => {
    [settings, agent] = [await newStore(), await serveCard()];
    const taskbay = await openTaskbay(readConfig(settings));
    const admin = await localAdministratorOf(await operatorOf("local"));
    const { id: agentId } = (await connectAgent(admin, { cardUrl: agent.cardUrl })).agent;
    await startTask(admin, { agentId, parts: [{ text: "Go" }] });
    // No worker runs here, and that message must not grow old with the test.
    await db().query(sql`update outbox_messages set available_at = now() + interval '1 day'`);
    await serviceKey("test", () => "key");
    await newMember("admin", admin.organizationId);
    await Promise.all([taskbay.close(), agent.close()]);
  });

  test("is found well, and keeps no trace of the probe", async () => {
    const objects = readdirSync(inData("objects"), { recursive: true });
    expect(await troubles(settings)).toEqual(NO_WORKER);
    expect(readdirSync(inData("objects"), { recursive: true })).toEqual(objects);
  });

  test("is seen to have other keys and other objects than this process, and an open secrets.json", async () => {
    chmodSync(inData("secrets.json"), 0o644);
    onTestFinished(() => chmodSync(inData("secrets.json"), 0o600));
    const others = { A2A_VAULT_KEYS: "cd".repeat(32), A2A_ARTIFACT_DATA_DIR: inData("elsewhere") };
    expect(await troubles({ ...settings, ...others })).toEqual({
      ...NO_WORKER,
      "secrets-file": says(/^failure: .*mode 644.*chmod 600/),
      vault: says(/^failure: .*1 of 1\. Add the keys in .*secrets.json/),
      objects: says(/^failure: .*1 of 1 .*same A2A_ARTIFACT_DATA_DIR/),
    });
    expect(existsSync(inData("elsewhere"))).toBe(false);
  });

  test.runIf(!onPostgres)("by a running server is left to it", async () => {
    onTestFinished(await lockDirectory(settings.A2A_DATA_DIR));
    expect(await troubles(settings)).toEqual({ database: says(/^warning: A running Taskbay/) });
  });

  describe.runIf(onPostgres)("on PostgreSQL", () => {
    const run = (statement) => execute(settings.A2A_DATABASE_URL, statement);
    const change = (statement, undo) => (onTestFinished(() => run(undo)), run(statement));

    test("fails if the cluster does not sync", async () => {
      const messages = [];
      for await (const { status, message } of diagnose(settings)) messages.push(`${status}: ${message}`);
      const [{ fsync }] = (await run("show fsync")).rows;
      expect(messages.some((message) => message.startsWith("failure: fsync is off"))).toBe(fsync === "off");
    });

    test("is seen to listen for signals where none arrive", async () => {
      const A2A_DATABASE_LISTEN_URL = new URL("/postgres", settings.A2A_DATABASE_URL).href;
      const { signals } = await troubles({ ...settings, A2A_DATABASE_LISTEN_URL });
      expect(signals).toMatch(/^warning: LISTEN does not work.*A2A_DATABASE_LISTEN_URL/);
    });

    test("has its faults named", async () => {
      const name = new URL(settings.A2A_DATABASE_URL).pathname.slice(1);
      await change(
        `alter database ${name} set synchronous_commit = off;
        insert into agent_taskbay_migrations (name) values ('Migration9999_Future');
        update outbox_messages set available_at = now() - interval '1 hour', last_error = 'Broke';
        update users set last_sign_in_at = now();
        insert into worker_heartbeats (id, host, pid, version, serves_console, load_json, seen_at)
        values (gen_random_uuid(), 'old', 1, '0.0.1', false, '{}', now() + interval '1 hour')`,
        `alter database ${name} reset all;
        delete from agent_taskbay_migrations where name = 'Migration9999_Future';
        update outbox_messages set available_at = now() + interval '1 day', last_error = null;
        update users set last_sign_in_at = null;
        delete from worker_heartbeats`,
      );
      vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000 });
      onTestFinished(() => vi.useRealTimers());
      expect(await troubles({ ...settings, A2A_DATABASE_CONNECTIONS: "1000" })).toEqual({
        "database-settings": says(/^failure: synchronous_commit is off/),
        clock: says(/^failure: .* 3\d\d\d s apart/),
        connections: says(/^warning: .*up to 1002/),
        migrations: says(/^failure: A newer Taskbay .*Migration9999_Future/),
        "sign-in": says(/^failure: People have signed in/),
        workers: says(/^warning: A worker runs Taskbay 0\.0\.1/),
        jobs: says(/^failure: The outbox is stuck.*\nwarning: Jobs that have failed/),
      });
    });

    test("is checked as far as it goes before an upgrade, and not migrated", async () => {
      await change(
        `alter table worker_heartbeats rename to later;
        delete from agent_taskbay_migrations where name = 'Migration0009_System'`,
        `alter table later rename to worker_heartbeats;
        insert into agent_taskbay_migrations (name) values ('Migration0009_System')`,
      );
      expect(await troubles(settings)).toEqual({
        migrations: says(/^warning: Pending migrations: 1/),
        workers: says(/^skipped/),
      });
    });

    test("with sign-in needs its provider, its client, and its private agents allowed", async () => {
      const provider = await startProvider();
      const console = await serveLoopback((_, response) => response.end('{"status":"ok"}'));
      onTestFinished(() => Promise.all([provider.close(), console.close()]));
      const team = { ...settings, ...provider.settings };
      expect(await troubles({ ...team, A2A_OIDC_CLIENT_SECRET: "hunter2" })).toMatchObject({
        "sign-in": says(/^failure: The provider refuses the client/),
        "public-url": says(/^warning: No Taskbay is ready/),
        agents: says(`^failure: .*"Refunds".*Add ${agent.origin} to A2A_ALLOWED_AGENT_ORIGINS`),
      });
      const mended = { ...team, A2A_ALLOWED_AGENT_ORIGINS: agent.origin, A2A_PUBLIC_URL: console.origin };
      expect(Object.keys(await troubles(mended))).toEqual(["vault", "workers"]);
    });
  });
});

describe.runIf(onPostgres)("before any store", () => {
  let bare;
  beforeAll(async () => void (bare = { A2A_DATA_DIR: (await newStore({ empty: true })).A2A_DATA_DIR }));

  test("every bad setting is named at once", async () => {
    const settings = {
      A2A_LEASE_SECONDS: "soon",
      A2A_DATABASE_URL: "mysql://a:hunter2@b/c",
      A2A_LOGLEVEL: "info",
    };
    const { settings: lines } = await troubles({ ...bare, ...settings });
    expect(lines.match(/^failure: \w+|^skipped/gm)).toEqual([
      "failure: A2A_DATABASE_URL",
      "failure: A2A_LEASE_SECONDS",
      "failure: A2A_LOGLEVEL",
      "skipped",
    ]);
  });

  test("a database that is missing, away or in another encoding is named", async () => {
    const url = new URL((await newStore({ empty: true })).A2A_DATABASE_URL);
    const at = (changes) =>
      troubles({ ...bare, A2A_DATABASE_URL: Object.assign(new URL(url), changes).href });
    const pathname = `${url.pathname}_latin`;
    expect((await at({ pathname, password: "hunter2" })).database).toMatch(
      /^failure: .*does not exist.*createdb/,
    );
    await execute(
      url.href,
      `create database ${pathname.slice(1)} encoding LATIN1 locale 'C' template template0`,
    );
    expect((await at({ pathname }))["database-settings"]).toMatch(/^failure: .*LATIN1/);
    const closed = await serveLoopback();
    await closed.close();
    expect((await at({ port: closed.port })).database).toMatch(/^failure: .*ECONNREFUSED.*Start PostgreSQL/);
  });

  test("a directory that is a file, and a damaged secrets.json, are named", async () => {
    const file = path.join(bare.A2A_DATA_DIR, "secrets.json");
    mkdirSync(bare.A2A_DATA_DIR);
    onTestFinished(() => rmSync(bare.A2A_DATA_DIR, { recursive: true }));
    writeFileSync(file, "hunter2");
    expect(await troubles({ ...bare, A2A_ARTIFACT_DATA_DIR: path.join(file, "objects") })).toMatchObject({
      "secrets-file": says(/^failure: .*cannot be read/),
      "object-store": says(/^failure: .*is a file/),
    });
  });

  test.each([
    [{ issuer: "http://localhost/realm/" }, /calls itself "http:\/\/localhost\/realm\/"/],
    [{}, /no discovery document/],
  ])("a provider that answers %j is named", async (document, message) => {
    const provider = await serveLoopback((_, response) => response.end(JSON.stringify(document)));
    onTestFinished(provider.close);
    const found = await troubles({
      ...bare,
      A2A_OIDC_ISSUER: `${provider.origin}/realm`,
      A2A_OIDC_CLIENT_ID: "taskbay",
      A2A_OIDC_CLIENT_SECRET: "hunter2",
      A2A_PUBLIC_URL: provider.origin,
      A2A_VAULT_KEYS: "ab".repeat(32),
    });
    expect(found["sign-in"]).toMatch(message);
  });

  test("a mail server is asked to take the password, which is not repeated", async () => {
    const mail = await startMailServer({
      onAuth: ({ username, password }, _, done) =>
        done(password === "right" ? null : new Error(`Not ${password}`), { user: username }),
    });
    onTestFinished(mail.close);
    const withPassword = (password) => ({
      ...bare,
      ...mail.settings,
      A2A_SMTP_URL: mail.settings.A2A_SMTP_URL.replace("//", `//taskbay:${password}@`),
    });
    expect((await troubles(withPassword("hunter2%40"))).mail).toMatch(
      /^failure: .*Not \[hidden\]\. Correct the user/,
    );
    expect((await troubles(withPassword("right"))).mail).toBeUndefined();
    expect(mail.mails).toEqual([]);
  });
});
