import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { writeBackup } from "@/lib/operations/backup/back-up";
import { db, sql } from "@/lib/platform/db";
import { version } from "../../package.json";
import { eventually } from "../support/eventually";
import { startDevice, startReceiver } from "../support/receivers";
import { openWithAgents } from "../support/tasks";
import { allAnswers, allDownloads, lasting } from "./answers";
import { AGENT_SECRET, makeHistory } from "./history";

/** It protects nothing: the fixture's secrets are made up. */
const VAULT_KEY = Buffer.alloc(32, "throwaway").toString("base64");
const TEN_YEARS_MS = 3653 * 86_400_000;

const bay = openWithAgents({
  settings: {
    A2A_VAULT_KEYS: VAULT_KEY,
    A2A_NOTIFY_BUNDLE_SECONDS: "0",
    A2A_PUBLIC_URL: "https://taskbay.example",
  },
});

test(`records the stored data of ${version}`, async () => {
  const folder = path.join(import.meta.dirname, "stores", version);
  if (existsSync(folder))
    throw new Error(
      `${version} is recorded already. Raise the version, or delete ${folder} if it was never released.`,
    );
  const receivers = { hook: await startReceiver(), device: await startDevice() };
  onTestFinished(() => Promise.all(Object.values(receivers).map((one) => one.close())));
  const { agentId, token } = await makeHistory(bay, receivers);
  // A restore withholds what is about to go out, and the answers would then differ.
  const underWay = sql`
    select topic from outbox_messages
    where coalesce(lease_until, available_at) < now() + interval '10 minutes' and topic <> 'command.verify'
    union all select 'search' from task_search where coalesce(lease_until, available_at) is not null`;
  await eventually(async () => expect(await db().query(underWay)).toEqual([]));
  await bay.worker.stop();
  bay.worker = null;

  const now = await allAnswers();
  const downloads = await allDownloads(now);
  mkdirSync(folder);
  const backup = await writeBackup(path.join(folder, "backup.tar.gz"), { progress() {}, damaged() {} });
  expect(backup).toMatchObject({ damagedObjects: 0, leftOut: [] });

  // Requests expire and snoozes end, so only what does not depend on the day is kept. PGlite reads this clock.
  vi.setSystemTime(Date.now() + TEN_YEARS_MS);
  const later = await allAnswers().finally(vi.useRealTimers);
  const lines = Object.entries(lasting(now, later)).map((pair) => `${JSON.stringify(pair)}\n`);
  writeFileSync(path.join(folder, "answers.jsonl"), lines.join(""));
  const known = { vaultKey: VAULT_KEY, token, agentId, agentSecret: AGENT_SECRET, downloads };
  writeFileSync(path.join(folder, "known.json"), `${JSON.stringify(known, null, 2)}\n`);
});
