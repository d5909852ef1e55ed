import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { commandLineActorOf } from "@/lib/access";
import { syncRequests } from "@/lib/approvals/sync-requests";
import { verifyAuditTrail } from "@/lib/operations/audit";
import { writeBackup } from "@/lib/operations/backup/back-up";
import { restore } from "@/lib/operations/backup/restore";
import { openTaskbay } from "@/lib/operations/open";
import { systemActor } from "@/lib/platform/actor";
import { readConfig } from "@/lib/platform/config";
import { db, sql, transaction } from "@/lib/platform/db";
import { sha256 } from "@/lib/platform/ids";
import { rebuildAll } from "@/lib/tasks";
import { lockTask, readableTask } from "@/lib/tasks/find-task";
import { connectionFor } from "@/lib/tasks/following/remote-task";
import { QUIET, scratchFiles } from "../support/backup";
import { newStore } from "../support/store";
import { download, read } from "./api";

const STORES = path.join(import.meta.dirname, "stores");
/** Sentences that are not stored, and have been reworded since a release: then, and now. */
const REWORDED = [
  [
    "This task waits for an approval, which a message cannot give.",
    "This task is on hold. Its request for approval shows whether it has been decided, and what to do next.",
  ],
  [
    '3793","about":"Approve a risky refund"',
    '3793","about":"Approve a risky refund (edited: Amount is now 25)"',
  ],
];
const reworded = (text) => REWORDED.reduce((all, [then, now]) => all.replaceAll(then, now), text);
/** An audit event's sentence is written when it is read, from the details that are compared. */
function anySummary(key, value) {
  return key === "summary" && "hash" in this ? expect.stringMatching(/\w/) : value;
}
const newFile = scratchFiles();

/** No worker runs here: the fixture's agents are gone, and their ports may be anyone's. */
describe.each(readdirSync(STORES))("the data that %s stored", (version) => {
  const file = (name) => path.join(STORES, version, name);
  const known = JSON.parse(readFileSync(file("known.json"), "utf8"));
  const answers = reworded(readFileSync(file("answers.jsonl"), "utf8"))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line, anySummary));
  let restored, taskbay;

  beforeAll(async () => {
    const config = readConfig({
      ...(await newStore()),
      A2A_VAULT_KEYS: known.vaultKey,
      A2A_LOG_LEVEL: "warn",
    });
    restored = await restore(config, file("backup.tar.gz"), QUIET);
    taskbay = await openTaskbay(config);
  });
  afterAll(() => taskbay?.close());

  async function expectAnswers(some) {
    expect(some.length).toBeGreaterThan(20);
    for (const [route, then] of some) {
      const now = await read(route);
      if (route === "/audit-events") expect(now.items.shift().action).toBe("store.restored");
      expect(now, route).toMatchObject(then);
    }
  }

  test("is restored whole, and needs no further migration", () => {
    expect(restored).toMatchObject({ damagedObjects: 0, missingKeyIds: [], auditProblems: [], uncertain: 0 });
    expect(taskbay.migrated).toEqual([]);
  });

  test("gives every answer that it gave then", () => expectAnswers(answers));

  test("serves its files and artifacts", async () => {
    expect(Object.keys(known.downloads).length).toBeGreaterThan(3);
    // For the artifact that is only a file, 0.1.0 gave an empty list in its place.
    const mended = { [sha256("[]\n")]: sha256("region,total\nNorth,42\n") };
    for (const [route, digest] of Object.entries(known.downloads))
      expect(sha256(await download(route)), route).toBe(mended[digest] ?? digest);
  });

  test("opens the agent's credential, and knows a member's token", async () => {
    const { id } = (await read("/tasks")).items.find(({ agentId }) => agentId === known.agentId);
    const connection = await connectionFor(
      db(),
      await readableTask(db(), await commandLineActorOf("local"), id),
    );
    expect((await connection.endpoint.access()).credential.credential.token).toBe(known.agentSecret);

    await db().query(sql`update api_tokens set expires_at = now() + interval '1 day'`);
    expect((await read("/me", known.token)).name).toBe("Ada");
  });

  test("has audit trails that verify, signatures included", async () => {
    expect((await verifyAuditTrail(await commandLineActorOf("local"))).signed).toBeGreaterThan(50);
    expect((await verifyAuditTrail(await commandLineActorOf("second"))).facts).toBeGreaterThan(1);
  });

  test("can be backed up again", async () => {
    const backup = await writeBackup(newFile(), QUIET);
    expect(backup).toMatchObject({ objects: restored.objects, damagedObjects: 0, leftOut: [] });
    expect(backup.rows).toBeGreaterThan(restored.rows);
  });

  test("is rebuilt from its ledgers to the same views", async () => {
    for await (const { refusal } of rebuildAll(await commandLineActorOf("local")))
      expect(refusal).toBeFalsy();
    await expectAnswers(answers.filter(([route]) => /^\/(tasks|inbox)/.test(route)));
  });

  test("has no request that a review takes for answered elsewhere", async () => {
    const reviewed = await db().query(sql`select distinct task_id, organization_id from decision_requests`);
    expect(reviewed).not.toEqual([]);
    for (const { taskId, organizationId } of reviewed)
      await transaction(async (tx) =>
        syncRequests(tx, await lockTask(tx, systemActor(organizationId), taskId)),
      );
    const alarms = sql`select r.status, r.lapse, r.task_id from security_audit_events e
      join decision_requests r on r.id = e.target_id where e.action = 'approval.bypassed'`;
    expect(await db().query(alarms)).toEqual([]);
  });
});
