import pg from "pg";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { startSeparateWorker, startServer } from "../support/command";
import { runDesk } from "../support/desk";
import { startDevice, startMailServer, startReceiver } from "../support/receivers";
import { ScriptedAgent } from "../support/scripted-agent";
import { newStore } from "../support/store";

const TASKS = 5;

test("a worker killed during fan-out, and another while sending, tell nobody twice", async () => {
  const [mail, hook, phone] = [await startMailServer(), await startReceiver(), await startDevice()];
  const agent = runDesk(await new ScriptedAgent({ streaming: false }).start());
  const settings = {
    ...(await newStore()),
    ...mail.settings,
    A2A_LEASE_SECONDS: "2",
    A2A_NOTIFY_BUNDLE_SECONDS: "0",
    A2A_PUBLIC_URL: "http://localhost:3000",
  };
  const [server, first] = await Promise.all([
    startServer(settings, ["--no-worker"]),
    startSeparateWorker(settings),
  ]);
  let worker = first;
  const database = await new pg.Client(settings.A2A_DATABASE_URL).connect();
  onTestFinished(() =>
    Promise.all([
      server.crash(),
      worker.crash(),
      database.end(),
      agent.stop(),
      mail.close(),
      hook.close(),
      phone.close(),
    ]),
  );
  const ask = async (...request) => (await server.api(...request)).body;
  const count = async (rows) => (await database.query(`select from ${rows}`)).rowCount;

  const { id: agentId } = await ask("POST", "/agents", { cardUrl: agent.cardUrl });
  const { secret } = await ask("POST", "/channels", { name: "Hook", format: "webhook", url: hook.url });
  await ask("POST", "/me/devices", { name: "Phone", subscription: phone.subscription });
  await ask("PATCH", "/me/preferences", { address: "admin@example.com", withTitles: true });

  // Each fan-out has written its notification, and waits to write who is told.
  await database.query("begin; lock table notification_recipients in exclusive mode");
  for (let at = 0; at < TASKS; at++) await ask("POST", "/tasks", { agentId, parts: [{ text: `Task${at}` }] });
  await expect
    .poll(() => count("outbox_messages where topic = 'notification.raise' and attempts > 0"))
    .toBe(TASKS);
  await expect
    .poll(() => count("pg_locks where relation = 'notification_recipients'::regclass and not granted"))
    .toBeGreaterThan(0);
  await worker.crash();
  await database.query("rollback");
  expect(await count("notifications")).toBe(0);

  // Each far end has taken a message, and has not said so.
  [mail.accept, hook.status, phone.status] = [() => new Promise(() => {}), null, null];
  worker = await startSeparateWorker(settings);
  const named = () => mail.mails.flatMap(({ text }) => text.match(/Task\d/g)).sort();
  const all = Array.from({ length: TASKS }, (_, at) => `Task${at}`);
  await expect.poll(() => [named(), hook.got.length, phone.got.length > 0]).toEqual([all, TASKS, true]);
  await worker.crash();

  [mail.accept, hook.status, phone.status] = [() => {}, 204, 201];
  worker = await startSeparateWorker(settings);
  await expect
    .poll(() =>
      count("outbox_messages where topic like 'notification.%' and status in ('pending', 'processing')"),
    )
    .toBe(0);

  const { items } = await ask("GET", "/notifications");
  expect([items.map(({ about }) => about).sort(), await count("notifications"), named()]).toEqual([
    all,
    TASKS,
    all,
  ]);
  const hooked = hook.got.map(({ text, headers }) => new Webhook(secret).verify(text, headers).data.id);
  expect(new Set(hooked)).toEqual(new Set(items.map(({ id }) => id)));
  // A phone shows one notification for each tag.
  expect(new Set(phone.shown().map(({ tag }) => tag)).size).toBe(
    await count("outbox_messages where topic = 'notification.push'"),
  );
  expect((await ask("GET", "/deliveries")).items).toMatchObject(
    mail.mails.map(() => ({
      medium: "email",
      status: "failed",
      error: expect.stringContaining("may have arrived"),
    })),
  );
});
